"""The phone app's download, its times with a fourfold handicap, and its repeat launch.

python -m benchmarks.phone

Needs Linux or macOS, Chromium on PATH and a quiet machine. It builds the app first.
"""

import argparse
import os
import shutil
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image, ImageFilter, ImageOps
from playwright.sync_api import Page, sync_playwright

from benchmarks.phone.handicap import processes, slowed
from benchmarks.phone.prototype import build_prototype
from tests.browser import PHONE
from tests.web.hosting import FRAME, POSTER, Camera, Host, build

HANDICAP = 4
LINK = "https://parking-payment.example/zone/12"
_SETTLE_SECONDS = 1.0
_CACHING_SECONDS = 3.0
"""Chromium stores compiled code a little after it was made."""
_SLOWDOWN = "a loop's wall time, in % of its CPU time"
_START_PROTOTYPE = """link => new Promise((resolve, reject) => {
  const worker = new Worker("prototype.js", { type: "module" });
  Object.assign(worker, { onmessage: () => resolve(performance.now()), onerror: reject });
  worker.postMessage(link);
})"""


@contextmanager
def opened(profile: Path, *flags: str) -> Iterator[Page]:
    """A new Chromium process on a profile that lasts, as a phone's does."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--disable-quic", *flags],
            viewport=PHONE,
            permissions=["camera"],
        )
        context.set_default_timeout(300_000)
        context.add_init_script(path=Path(__file__).with_name("probe.js"))
        wait_until_idle(context.pages[0])
        yield context.pages[0]
        context.close()


def cpu_seconds(page: Page) -> float:
    return sum(one["cpuTime"] for one in processes(page.context))


def wait_until_idle(page: Page) -> None:
    before = -1.0
    while (now := cpu_seconds(page)) - before > 0.02:
        before = now
        time.sleep(_SETTLE_SECONDS / 2)


def scenes() -> dict[str, str]:
    """The poster, and the same out of focus, with a sensor's noise: YUV planes in Base64."""
    poster = ImageOps.pad(Image.open(POSTER).convert("RGB"), FRAME, color="grey")
    noise = np.random.default_rng(0).normal(0, 3, (*FRAME[::-1], 1))
    pictures = {"poster": poster, "wall": poster.filter(ImageFilter.GaussianBlur(12))}
    noisy = {name: (one + noise).clip(0, 255).astype(np.uint8) for name, one in pictures.items()}
    return {
        name: b64encode(cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)).decode()
        for name, pixels in noisy.items()
    }


def warm_times(page: Page, factor: int, rounds: int) -> dict[str, list[float]]:
    """Milliseconds for each step, from the scanner's screen and back to it."""
    times, random = defaultdict(list), Random(0)
    with slowed(page.context, factor):
        for number in range(rounds):
            # The code comes into view at any point of the camera's cycle.
            time.sleep(_SETTLE_SECONDS * (1 + random.random()))
            domain, whole = page.evaluate("probe.timeCamera()")
            times["code in view to domain and link verdict"].append(domain)
            times["code in view to verdict with OCR"].append(whole)
            before = cpu_seconds(page)
            loop = page.evaluate("probe.timeWork()")
            times[_SLOWDOWN].append(loop / 10 / (cpu_seconds(page) - before))
            page.click("#again")
            page.click("#type")
            time.sleep(_SETTLE_SECONDS / 2)
            link = page.evaluate("link => probe.timeLink(link)", f"{LINK}/{number}")
            times["pasted link to verdict"].append(link)
            page.click("#again")
    return times


def report_warm(profile: Path, address: str, rounds: int) -> None:
    with opened(profile) as page:
        page.goto(address)
        page.wait_for_selector("#retry-camera")
        page.evaluate("given => probe.useCamera(...given)", [scenes(), *FRAME])
        page.click("#retry-camera")
        warm_times(page, 1, 1)
        for factor in (1, HANDICAP):
            print(f"Handicap {factor}, in ms: median (least to most) of {rounds}")
            for name, values in warm_times(page, factor, rounds).items():
                print(f"  {name:42}{median(values):6.0f} ({min(values):.0f} to {max(values):.0f})")


def launch(profile: Path, address: str, script: str, *flags: str) -> tuple[float, float]:
    """Wall and CPU seconds, of all Chromium's processes, from navigation to the first verdict."""
    with opened(profile, *flags) as page:
        before = cpu_seconds(page)
        page.goto(address, wait_until="commit")
        times = page.evaluate(script, LINK) / 1000, cpu_seconds(page) - before
        time.sleep(_CACHING_SECONDS)
        return times


def report_launches(folder: Path, app: str, prototype: str, rounds: int) -> None:
    camera = Camera(folder)
    camera.show(POSTER)
    ways = {
        "prototype, a link": (prototype, _START_PROTOTYPE),
        "app, a link": (app, "link => probe.pasteAtLaunch(link).then(() => probe.firstVerdict)"),
        "app, the camera": (app, "probe.firstVerdict", *camera.flags),
    }
    # The first round fills the browser's caches.
    _, *runs = (
        [launch(folder / "profile", *way) for way in ways.values()] for _ in range(rounds + 1)
    )
    medians = np.median(runs, axis=0)
    print(f"Repeat launch to first verdict, median of {rounds}, and its share of the prototype's")
    for name, (wall, cpu), shares in zip(ways, medians, medians / medians[0], strict=True):
        print(f"  {name:20}{wall:6.2f} s ({shares[0]:.2f}) {cpu:6.2f} CPU s ({shares[1]:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with TemporaryDirectory() as name:
        folder = Path(name)
        app = build(folder / "app")
        with Host(app) as host, Host(build_prototype(app, folder / "prototype")) as prototype:
            report_warm(folder / "profile", host.address, rounds)
            print(f"Download: {host.bytes_sent / 1e6:.1f} MB")
            report_launches(folder, host.address, prototype.address, rounds)
    print(f"Load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
