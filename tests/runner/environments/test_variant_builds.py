from kernelgate_runner.environments.local import local_environment
from tests.support.repos import Repo
from tests.support.suites import DEVICE


async def test_a_variants_copy_has_the_users_edits_and_none_of_their_builds(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.write(
        {".gitignore": "*.o", "src/k.c": "edited", "src/k.o": "", "out/CMakeCache.txt": "", "out/t": ""}
    )
    with local_environment(DEVICE, repo.path, own_build=True) as environment:
        root = (await environment.checkout("head")).root
        assert (root / "src/k.c").read_text() == "edited"
        assert not (root / "src/k.o").exists()
        assert not (root / "out").exists()
    assert (repo.path / "out/t").exists()
