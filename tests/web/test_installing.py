"""The first download, life without a server, updates, and what other apps share."""

import gzip
import hashlib
import json
import shutil
import subprocess

from tests.browser import accessibility_violations
from tests.web.hosting import POSTER, ROOT, Host, build
from tests.web.using import SAFE_LINK, installed, visiting
from vedette.core.bundle import open_bundle

_SHARE = """(text) => {
  const form = document.getElementById("share");
  form.elements.text.value = text;
  form.submit();
}"""
_SHARE_FORM = """({ action, method, enctype, params }) => {
  const form = document.createElement("form");
  Object.assign(form, { id: "share", action, method, enctype });
  form.innerHTML = `<input name=${params.text}><input type=file name=${params.files[0].name}>`;
  document.body.append(form);
}"""


def share(app, text="", picture=()):
    """Post to the manifest's share target from outside the app, as the system does."""
    target = json.loads((app.host.folder / "manifest.json").read_bytes())["share_target"]
    app.page.goto("about:blank")
    app.page.evaluate(_SHARE_FORM, target | {"action": app.host.address + target["action"]})
    app.page.set_input_files("[type=file]", picture)
    app.page.evaluate(_SHARE, text)
    return app.cards()


def test_app_works_with_the_server_stopped(built, browser, camera):
    with Host(built) as host, installed(browser, host) as app:
        assert host.bytes_sent < 50e6
        manifest = app.seen.context.new_cdp_session(app.page).send("Page.getAppManifest")
        assert manifest["errors"] == []
        assert json.loads(manifest["data"])["display"] == "standalone"
        host.stop()

        app.page.reload()
        app.look(camera, POSTER)
        [card] = app.cards()
        assert card.headline == "BLOCK"
        assert "PAY FOR PARKING" in card.words
        # The check for a new version fails, as it must.
        app.seen.errors.clear()
        app.assert_quiet()

        assert share(app, text=SAFE_LINK)[0].title == "wikipedia.org"
        assert share(app, picture=POSTER)[0].title == card.title
        assert app.page.url == host.address


def test_damaged_download_is_refused_and_taken_up_again(built, browser, tmp_path):
    folder = shutil.copytree(built, tmp_path / "app")
    [last] = folder.glob("files/zxing.wasm-*")
    content = last.read_bytes()
    last.write_bytes(gzip.compress(b"other"))
    with Host(folder) as host, visiting(browser, host, permissions=()) as app:
        app.page.get_by_text("The download stopped").wait_for()
        assert accessibility_violations(app.page) == []
        last.write_bytes(content)
        host.requests.clear()
        app.page.get_by_role("button", name="Try again").click()
        app.page.get_by_text("The camera is blocked").wait_for()
        assert [path for _, path in host.requests if "files/" in path] == [
            f"/app/files/{last.name}"
        ]
        assert accessibility_violations(app.page) == []
        assert app.paste(SAFE_LINK)[0].headline == "SAFE"


def test_update_to_another_bundle_fetches_only_what_changed(built, browser, tmp_path):
    folder = shutil.copytree(built, tmp_path / "app")
    bundle = shutil.copytree(open_bundle("qr", None).folder, tmp_path / "bundle")
    lists, manifest = (
        json.loads((bundle / f"{n}.json").read_bytes()) for n in ("lists", "manifest")
    )
    lists["services"]["short"].append("wikipedia.org")
    (bundle / "lists.json").write_text(json.dumps(lists))
    manifest["files"]["lists.json"] = hashlib.sha256(json.dumps(lists).encode()).hexdigest()
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    link = "https://wikipedia.org/aB3x"
    with Host(folder) as host, installed(browser, host) as app:
        build(folder, "--model", bundle)
        app.page.reload()
        app.page.wait_for_selector("#update")
        assert app.paste(link)[0].headline == "SAFE", "the old version, whole, until the user taps"
        # As when the user taps while the models for pictures are still loading.
        app.page.workers[0].evaluate("() => void setInterval(() => fetch('manifest.json'), 10)")
        with app.page.expect_navigation():
            app.page.click("#update")
        assert app.paste(link)[0].headline == "UNVERIFIED"
        fetched = [path.split("-")[0] for _, path in host.requests if "files/" in path]
        assert fetched == ["/app/files/python.snapshot"]
        assert len(app.page.evaluate("caches.keys()")) == 1


def test_build_leaves_a_folder_of_other_things_alone(built, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    done = subprocess.run([ROOT / "scripts" / "build-phone", tmp_path], capture_output=True)
    assert done.returncode == 1
    assert b"holds other things" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_lock_file_names_no_registry():
    packages = json.loads((ROOT / "web" / "package-lock.json").read_bytes())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
