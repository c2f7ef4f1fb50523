"""The core, with no extra, from a wheel, an sdist and a git URL."""

import sys
import textwrap
import zipfile

import pytest

from tests.install.shell import ROOT, run
from tests.install.tutorial import listings

USE_A_DRAFT = """
    from flow import Choose, Pay, coffee
    from trax_sm.persistence import Drafts, open_store

    with open_store("sqlite:///shop.db") as store:
        drafts = Drafts(store, [coffee], effects={"charge": lambda call: Pay(receipt="r-1")})
        order = drafts.at("user-1", "coffee", "morning")
        order.start()
        review = order.advance(Choose(size="large", cups=2))
        print(coffee.serialize(order.send("Pay", token=review.token).snapshot))
"""
PAID = (
    '{"machine":"coffee","version":1,"state":"Paid",'
    '"context":{"receipt":"r-1","total_cents":900}}\n'
)


def installed(uv, folder, package):
    """The bin folder of a new environment, beside the tutorial's machine and settings."""
    run(uv, "venv", "--python", sys.executable, cwd=folder)
    run(uv, "pip", "install", package, cwd=folder)
    for name in ("flow.py", "pyproject.toml"):
        (folder / name).write_text(listings()[name], encoding="utf-8")
    return folder / ".venv" / "bin"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_a_user_exports_replays_and_pays_a_stored_draft(uv, built, source, tmp_path):
    scripts = installed(uv, tmp_path, built[source])

    run(scripts / "trax-sm", "export", cwd=tmp_path)
    assert (tmp_path / "web/src/machines/_runtime/react/index.ts").is_file()
    run(scripts / "trax-sm", "export", "--check", cwd=tmp_path)
    assert "coffee" in run(scripts / "trax-sm", "replay", "machines", cwd=tmp_path)
    assert run(scripts / "python", "-c", textwrap.dedent(USE_A_DRAFT), cwd=tmp_path) == PAID


def test_a_missing_extra_gives_its_install_command(uv, built, tmp_path):
    scripts = installed(uv, tmp_path, built["wheel"])

    def failure(code):
        return run(scripts / "python", "-c", code, cwd=tmp_path, status=1)

    postgres = "from trax_sm.persistence import open_store; open_store('postgresql://db.invalid')"
    system = "from trax_sm.commits import SystemBuilder; SystemBuilder('empty', []).build()"
    assert "pip install 'trax-sm[postgres]'" in failure(postgres)
    assert "pip install 'trax-sm[http]'" in failure("from trax_sm.http import drafts_router")
    assert "pip install 'trax-sm[check]'" in failure(system)

    check = run(scripts / "trax-sm", "check", cwd=tmp_path, status=2)
    assert "pip install 'trax-sm[check]'" in check
    assert "Traceback" not in check
    assert "trax-sm[serve]" in run(scripts / "trax-sm", "serve", "flow.py", cwd=tmp_path, status=2)


def test_the_wheel_holds_every_file_that_is_not_python(built):
    package, runtime = ROOT / "trax_sm", ROOT / "ts-runtime/src"
    data = [package / "py.typed", package / "ir/ir.schema.json", *package.rglob("*.sql")]
    data += [*package.rglob("*.html"), *package.rglob("*.po"), *package.glob("pages/static/*")]
    wanted = {path.relative_to(ROOT).as_posix() for path in data} | {
        f"trax_sm/codegen/runtime/{path.relative_to(runtime).as_posix()}"
        for path in runtime.rglob("*.ts")
    }
    with zipfile.ZipFile(built["wheel"]) as wheel:
        assert wanted - set(wheel.namelist()) == set()
