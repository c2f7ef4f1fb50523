import shutil

import pytest

from tests.install.shell import ROOT, run
from tests.support.postgres import missing


@pytest.fixture(scope="session")
def uv():
    return shutil.which(ROOT / ".tools/bin/uv") or missing("no uv: run make test")


@pytest.fixture(scope="session")
def built(uv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(uv, "build", "--sdist", "--wheel", "--out-dir", folder, cwd=ROOT)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}
