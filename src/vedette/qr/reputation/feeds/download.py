"""Fetches a whole list. Its server learns nothing of what is scanned."""

import time
from http.client import HTTPException, HTTPMessage
from typing import IO
from urllib.error import HTTPError, URLError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from vedette import __version__
from vedette.qr.reputation.feeds.formats import COMPRESSED
from vedette.qr.reputation.home import StoreError

MAX_DOWNLOAD_BYTES = 2_000_000_000
MAX_DOWNLOAD_SECONDS = 1800
_SILENCE_SECONDS = 60
_CHUNK_BYTES = 1 << 20


class _NoDowngrade(HTTPRedirectHandler):
    def redirect_request(
        self, req: Request, fp: IO[bytes], code: int, msg: str, headers: HTTPMessage, newurl: str
    ) -> Request | None:
        if not newurl.lower().startswith(("https:", f"{req.type}:")):
            raise StoreError("The server redirects to an address without HTTPS.")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def download(url: str, file: IO[bytes]) -> bool:
    """Write the answer to `file`. Returns whether it is sure to be complete.

    No message repeats the address, which often holds a key.
    """
    deadline = time.monotonic() + MAX_DOWNLOAD_SECONDS
    cut_off = StoreError("The download was cut off.")
    try:
        request = Request(url, headers={"User-Agent": f"vedette/{__version__}"})
        with build_opener(_NoDowngrade).open(request, timeout=_SILENCE_SECONDS) as response:
            if response.status != 200:
                raise StoreError(f"The server answered with status {response.status}.")
            framed = bool(response.chunked or response.length is not None)
            start = end = b""
            while chunk := response.read1(_CHUNK_BYTES):
                file.write(chunk)
                start, end = start or chunk, chunk[-1:]
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise StoreError(f"The download is over {MAX_DOWNLOAD_BYTES:,} bytes.")
                if time.monotonic() > deadline:
                    raise StoreError(f"The download took over {MAX_DOWNLOAD_SECONDS} seconds.")
            # These forms show by themselves where they end.
            sure = framed or start.startswith((*COMPRESSED, b"[", b"{"))
            if response.length or not (sure or end in b"\r\n"):
                raise cut_off
    except HTTPError as error:
        error.close()
        raise StoreError(f"The server answered with status {error.code}.") from error
    except OSError as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise StoreError(f"The download failed ({cause}).") from error
    except (HTTPException, ValueError) as error:
        raise StoreError("The download was cut off, or its address is not valid.") from error
    return sure
