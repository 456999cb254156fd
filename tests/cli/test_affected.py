from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import config_at
from kernelgate.selection.config_notes import config_notes
from tests.support.repos import kernelgate, kernelgate_json

CONFIG = "suites:\n  k:\n    type: pytest\n    root: k\n"
FILES = {CONFIG_PATH: CONFIG, "k/test_a.py": "kernel('a.cl')", "k/a.cl": "", "k/test_b.py": ""}


def test_affected_reads_the_work_tree_and_leaves_the_repository_alone(repo):
    repo.commit(FILES)
    repo.write({"k/a.cl": "edited", "k/test_\x1b[2Jnew.py": ""})
    before = repo.git("status", "--porcelain"), repo.git("count-objects")
    done = kernelgate("affected", "--base", "main", cwd=repo.path / "k")
    assert done.stdout == "k:\n  k/test_\\x1b[2Jnew.py is new\n  k/test_a.py -> a.cl\n"
    assert (repo.git("status", "--porcelain"), repo.git("count-objects")) == before


def test_affected_compares_with_the_merge_base_in_a_bare_repository(repo, tmp_path):
    repo.commit(FILES)
    repo.git("checkout", "-qb", "topic")
    repo.commit({"k/a.cl": "edited"})
    repo.git("checkout", "-q", "main")
    repo.commit({"k/test_b.py": "moved_on = True"})
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "bare"))
    (tmp_path / "c.yml").write_text(CONFIG + "  c: {type: command, root: k, run: x, report: y}")
    options = ["-C", tmp_path / "bare", "--config", tmp_path / "c.yml"]
    assert kernelgate_json("affected", "--base", "main", "--head", "topic", *options) == {
        "tests": [
            {"suite": "k", "id": "k/test_a.py", "path": "k/test_a.py", "reason": "k/test_a.py -> a.cl"}
        ],
        "whole_suites": [{"suite": "c", "reason": "k/a.cl changed, and no rule covers it"}],
        "unreached": [],
    }


def test_check_config_notes_an_empty_root_and_exits_2_on_a_mistake(repo):
    repo.write({CONFIG_PATH: CONFIG})
    (note,) = kernelgate_json("check-config", "-C", repo.path)["notes"]
    assert note.startswith(f"{CONFIG_PATH}:4: `suites.k.root`: `k` holds no files")
    repo.write({CONFIG_PATH: CONFIG + "    sources: [src]\n", "k/test_a.py": "", "src/a.py": ""})
    repo.commit()
    (note,) = config_notes(config_at(repo.tree()), repo.tree())
    assert "`suites.k.sources`: this replaces the default, `root`; add `/k/`" in note
    repo.write({CONFIG_PATH: CONFIG + "    devices: [gpus]\n"})
    done = kernelgate("check-config", "-C", repo.path)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{CONFIG_PATH}:5:" in done.stderr
    assert "did you mean `gpu`?" in done.stderr
