"""Retakes the pictures of the web page in docs/images. Needs the `server` and `dev` extras.

python -m scripts.screenshots
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser import DESKTOP, PHONE, chromium, visit
from tests.server.serving import real_server

ROOT = Path(__file__).parents[1]
SHOTS = {
    "server-desktop": {"viewport": DESKTOP, "device_scale_factor": 1.5, "color_scheme": "light"},
    "server-phone": {"viewport": PHONE, "device_scale_factor": 2, "color_scheme": "dark"},
}


def main() -> None:
    images = ROOT / "docs" / "images"
    images.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        real_server(Path(folder)) as program,
        chromium() as browser,
    ):
        for name, options in SHOTS.items():
            with visit(browser, reduced_motion="reduce", **options) as seen:
                seen.page.goto(program.address)
                seen.page.wait_for_selector("#desk")
                seen.page.set_input_files("#files", ROOT / "examples" / "poster.jpg")
                seen.page.wait_for_selector(".sheet")
                shot = Image.open(io.BytesIO(seen.page.screenshot()))
            shot.save(images / f"{name}.webp", quality=75, method=6)
            print(images / f"{name}.webp")


if __name__ == "__main__":
    main()
