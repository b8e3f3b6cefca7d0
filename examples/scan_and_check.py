"""Scan a picture, then check a few payloads."""

from pathlib import Path

from vedette import qr

report = qr.scan(Path(__file__).with_name("poster.jpg"))
print(report.label, report.level, report.score)
for code in report.details.codes:
    print("Leads to:", code.domain)
    print("Beside it:", " / ".join(code.text.splitlines()))
    for reason in code.reasons:
        print(" -", reason.message)

payloads = ["https://www.wikipedia.org/", "https://bit.ly/3xYzAbC", "WIFI:T:WPA;S:Cafe;P:secret;;"]
for checked in qr.check_many(payloads):
    # A payload is exact, so mask it before a person sees it.
    print(checked.label, qr.mask_secrets(checked.input))
