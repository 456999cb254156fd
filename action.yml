name: kernelgate
description: Finds lost and disabled tests in a pull request, and on a runner with a GPU runs the affected tests.

inputs:
  run-tests:
    description: Run tests on this runner's devices. When false, tests are only listed.
    default: "false"
  suite:
    description: Only this suite of the config.
    default: ""
  device:
    description: Only this device of the config.
    default: ""
  runner-config:
    description: A runner's config file, for the devices that it declares.
    default: ""
  python:
    description: Python 3.11 or later, for kernelgate itself.
    default: python3
  install:
    description: When false, `python` has kernelgate already.
    default: "true"
  token:
    description: Reads the repository's history and the issues that disabled tests wait for.
    default: ${{ github.token }}

# No expression is ever part of a script: values reach it as environment variables.
# Python runs with -I, so that no file of the pull request stands in for one of its modules.
runs:
  using: composite
  steps:
    - id: install
      name: Install kernelgate
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        INSTALL: ${{ inputs.install != 'false' }}
        CONTAINER: ${{ job.container.id }}
      run: |
        rm -rf "$GITHUB_WORKSPACE/.git/kernelgate-records"  # A self-hosted runner keeps .git from job to job.
        if [ -n "$CONTAINER" ]; then  # The runner's user owns the checkout, and this home ends with the job.
          git config --global --add safe.directory '*'
        fi
        if [ "$INSTALL" = true ]; then
          if ! "$PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "::error title=kernelgate::It needs Python 3.11 or later. Name one in the input 'python'."
            exit 2
          fi
          "$PYTHON" -I -m venv --clear "$RUNNER_TEMP/kernelgate"
          PYTHON=$RUNNER_TEMP/kernelgate/bin/python
          "$PYTHON" -I -m pip install --quiet --disable-pip-version-check --no-cache-dir \
            --constraint "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"
        fi
        echo "python=$PYTHON" >>"$GITHUB_OUTPUT"

    # Records flow one way: a branch saves them, and a pull request only restores them.
    - name: Restore the base branch's records
      if: inputs.run-tests == 'true' && github.event_name == 'pull_request'
      uses: actions/cache/restore@v5
      with:
        path: .git/kernelgate-records
        key: kernelgate-${{ github.job }}/${{ inputs.suite }}/${{ inputs.device }}/${{ github.event.pull_request.base.sha }}
        restore-keys: kernelgate-${{ github.job }}/${{ inputs.suite }}/${{ inputs.device }}/

    - name: Run kernelgate
      shell: bash
      env:
        KERNELGATE_PYTHON: ${{ steps.install.outputs.python }}
        KERNELGATE_GITHUB_API: ${{ github.api_url }}
        KERNELGATE_INPUT_RUN_TESTS: ${{ inputs.run-tests }}
        KERNELGATE_INPUT_SUITE: ${{ inputs.suite }}
        KERNELGATE_INPUT_DEVICE: ${{ inputs.device }}
        KERNELGATE_INPUT_RUNNER_CONFIG: ${{ inputs.runner-config }}
        KERNELGATE_INPUT_TOKEN: ${{ inputs.token }}
      run: exec "$KERNELGATE_PYTHON" -I -u -m kernelgate_cli.action

    # A branch with a failing test has a record too.
    - name: Save this branch's records
      if: >-
        !cancelled() && inputs.run-tests == 'true' &&
        (github.event_name == 'push' || github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      uses: actions/cache/save@v5
      with:
        path: .git/kernelgate-records
        key: kernelgate-${{ github.job }}/${{ inputs.suite }}/${{ inputs.device }}/${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
