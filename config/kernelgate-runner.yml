# Runs one kernelgate job on a self-hosted GitHub Actions runner. The bot starts it.
#
# 1. Save this as .github/workflows/kernelgate-runner.yml on the default branch.
# 2. Set the repository variable KERNELGATE_URL to the bot's public URL.
# 3. Install kernelgate, git and bubblewrap on the runners, or in their image.
# 4. In .github/kernelgate.yml, give a device `workflow: {runs_on: [self-hosted, gpu]}`.
#
# No secret is stored: the run proves itself to the bot with its OIDC token.
name: kernelgate runner
run-name: kernelgate job ${{ inputs.job }}

on:
  workflow_dispatch:
    inputs:
      job:
        description: The bot's id for the job
        type: string
        required: true
      runs_on:
        description: The runner's labels, as a JSON list
        type: string
        required: true

permissions:
  id-token: write

jobs:
  run:
    runs-on: ${{ fromJSON(inputs.runs_on) }}
    timeout-minutes: 370
    steps:
      - name: Run the job
        env:
          # Never an input: whoever can start the workflow could then collect its OIDC token.
          KERNELGATE_URL: ${{ vars.KERNELGATE_URL }}
          JOB: ${{ inputs.job }}
        # Add `--config FILE` for declared devices or sandbox options. With `exec`, a cancellation reaches the runner.
        run: exec kernelgate runner --once --job "$JOB"
