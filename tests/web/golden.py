"""The golden set: seeded, synthetic sightings. It holds no answers: each run computes both."""

from random import Random
from urllib.parse import quote

from PIL import Image

from tests.web.using import code_picture
from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN, Sighting

HOSTS = """
www.wikipedia.org github.com www.paypal.com www.bbc.co.uk bit.ly forms.gle harbour-cafe.example
town-library.test menu.bistro.example parking.example parkinq.example paypa1-secure.example
paypal.com.account-check.example microsoft-365-login.test dhl-redelivery.invalid xn--bnk-6cd.example
bänk.example раураl.example 例え.test straße.example ｂａｎｋ.example BANK.EXAMPLE.
bank.example:8443 192.0.2.7 0xC0000207 3221225991 [2001:db8::7] login.bank.example@collect.test
evil.test\\@bank.example a.b.c.d.e.verify.example %62ank.example under_score.example
""".split()
TAILS = (
    *("", "/", "/menu", "/zone/12?plate=AB12CDE", "/login.php?session=4711&next=%2Faccount"),
    *("/wp-content/plugins/x/verify/index.html#alex@company.example", "/app.apk", "/a/../b/./c"),
    *("/été/菜单?q=ü", "/a b", "/%zz%00", "/reset?token=s3cr3t-t0k3n", "/" + "x" * 900),
    *("/a^b|c{d}`e?f='g'^|#h`i", "\\back\\slash"),
)
WRAPPERS = (
    "https://www.google.com/url?q={}",
    "https://eur01.safelinks.protection.outlook.com/?url={}&reserved=0",
    "https://track.mail.example/click?to={}",
)
OTHERS = (
    "WIFI:T:WPA;S:Guest;P:not\\;a\\;secret;;",
    "WIFI:T:nopass;S:Free airport;;",
    "otpauth://totp/Example:alex@company.example?secret=JBSWY3DPEHPK3PXP&issuer=Example",
    "sgnl://linkdevice?uuid=abc&pub_key=def",
    "BCD\n002\n1\nSCT\n\nExample Parking\nDE89370400440532013000\nEUR12.50\n\n\nZone 12",
    "upi://pay?pa=parking@bank.example&pn=Example%20Parking&am=120.00&cu=INR",
    "bitcoin:1BoatSLRHtKNngkdXEeobR76b53LETtpyT?amount=0.1",
    "BEGIN:VCARD\nVERSION:3.0\nFN:Alex\nURL:https://paypa1-secure.example/login\nEND:VCARD",
    "BEGIN:VEVENT\nSUMMARY:Fête\nDTSTART:20270301T100000Z\nEND:VEVENT",
    "tel:+15555550100",
    "SMSTO:+15555550100:STOP",
    "mailto:alex@company.example?subject=Hello",
    "geo:51.5,-0.1",
    "javascript:alert(1)",
    "data:text/html;base64,PGgxPkhpPC9oMT4=",
    "intent://scan/#Intent;scheme=https;package=example.app;end",
    "Table 12",
    "12.50",
    "Pay at hxxps://parkinq[.]example/pay today",
    "https://bank.example/\u202egpj.exe",
    "https://ba\u200bnk.example/",
    "https://bank.example\n.evil.test/",
    "https://bank .example/",
    "https://bank%20.example/",
    "https://ba*nk.example/",
    "https://ba|nk.example/",
    "https://xn--.example/",
    "https://xn--a.example/",
    "https://💳.example/",
    "https://א1a.example/",
    "https://bank.example:99999/",
    "https://256.0.0.1/",
    "https://",
    "\x00\x1b[31m",
)
TEXTS = (
    "Scan for today's menu",
    "PAY FOR PARKING\nparking.example\nScan to pay by card",
    "Microsoft 365\nYour password expires today. Scan to verify your account now.",
    "PayPal\nConfirm your card details within 24 hours or your account will be suspended.",
    "Ihr Paket konnte nicht zugestellt werden. Zahlen Sie sofort die Gebühr.",
    "Escanee el código para ver la carta",
    "请立即扫码验证您的账户",
    "Read more at wikipedia.org " * 140,
)


def golden_set(count=640):
    random = Random(0)
    payloads = [*OTHERS, *(f"https://{host}/" for host in HOSTS)]
    sightings = [Sighting(payload) for payload in payloads]
    while len(sightings) < count:
        payload = random.choice(OTHERS) if random.random() < 0.1 else _link(random)
        text = random.choice(TEXTS) if random.random() < 0.6 else ""
        around = _surroundings(payload, random) if random.random() < 0.5 else b""
        sightings.append(Sighting(payload, text, around, on_another=random.random() < 0.05))
    return sightings


def _link(random):
    scheme = random.choice(("https://", "https://", "https://", "http://", "HTTPS://", ""))
    link = scheme + random.choice(HOSTS) + random.choice(TAILS)
    return random.choice(WRAPPERS).format(quote(link, safe="")) if random.random() < 0.15 else link


def _surroundings(payload, random):
    """A code on grey paper, at times over the edge of another."""
    picture = Image.new("L", (SURROUNDINGS_PIXELS,) * 2, random.randrange(120, 256))
    side = round(SURROUNDINGS_PIXELS / SURROUNDINGS_SPAN * 1.25)
    code = code_picture(payload[:8], scale=1).resize((side, side))
    margin = (SURROUNDINGS_PIXELS - side) // 2
    if random.random() < 0.3:
        picture.paste(code, (margin + random.randrange(-14, 15), margin + 14))
    picture.paste(code, (margin, margin))
    return picture.tobytes()
