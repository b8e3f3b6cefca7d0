"""Payment requests: who is paid, and how much."""

import binascii
import re
from dataclasses import replace
from decimal import Decimal
from urllib.parse import unquote

from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.payloads.fields import uri_fields
from vedette.qr.judging.payloads.meaning import Meaning, quoted

COINS = {
    "bitcoin": "BTC",
    "bitcoincash": "BCH",
    "dash": "DASH",
    "dogecoin": "DOGE",
    "ethereum": "ETH",
    "lightning": "BTC",
    "litecoin": "LTC",
    "monero": "XMR",
    "ripple": "XRP",
    "solana": "SOL",
    "tron": "TRX",
    "zcash": "ZEC",
}
# ISO 4217 numbers, for the countries where EMVCo codes are common.
_CURRENCIES = dict(
    pair.split("=")
    for pair in """
    032=ARS 036=AUD 050=BDT 104=MMK 116=KHR 124=CAD 144=LKR 156=CNY 170=COP 344=HKD 356=INR
    360=IDR 392=JPY 404=KES 410=KRW 458=MYR 484=MXN 524=NPR 566=NGN 586=PKR 604=PEN 608=PHP
    702=SGD 704=VND 710=ZAR 764=THB 826=GBP 840=USD 901=TWD 949=TRY 978=EUR 986=BRL
    """.split()
)
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_AMOUNT = re.compile(r"[0-9]{1,30}(?:[.,][0-9]{1,18})?")
_WEI = re.compile(r"[0-9]{1,40}(?:\.[0-9]{1,18})?(?:[eE][0-9]{1,2})?")
_INVOICE_AMOUNT = re.compile(r"lnbc([0-9]{1,18})([munp]?)1[^1]+$", re.IGNORECASE)
_INVOICE_EXPONENTS = {"": 0, "m": -3, "u": -6, "n": -9, "p": -12}

_CHECK_PAYEE = Finding(
    Weight.UNVERIFIED,
    "qr.payment",
    "Whoever made the code chose the name in it. Pay only if your bank's app shows the payee "
    "that you expect.",
)
_IRREVERSIBLE = Finding(
    Weight.UNVERIFIED,
    "qr.payment",
    "A cryptocurrency payment cannot be undone, and the address does not tell who owns it.",
)
_ALTERED = Finding(
    Weight.WARNING,
    "qr.payment_check_failed",
    "The code fails its own check digits, so it is damaged or was altered. Do not pay with it.",
)


def _payment(
    means: str, name: str, account: str, amount: tuple[str, str], note: str, finding: Finding
) -> Meaning:
    number, currency = amount
    if not number:
        price = "an amount that you enter"
    elif _AMOUNT.fullmatch(number) and currency.isalpha():
        price = f"{number} {currency}"
    else:
        price = quoted(f"{number} {currency}")
    payee = " at ".join(quoted(part) for part in (name, account) if part) or "an unnamed payee"
    purpose = f", for {quoted(note)}" if note else ""
    return Meaning("payment", f"Pays {price} to {payee} by {means}{purpose}.", finding, note)


def _transfer(means: str, name: str, iban: str, amount: tuple[str, str], note: str) -> Meaning:
    iban = iban.replace(" ", "").upper()
    digits = "".join(str(int(c, 36)) for c in iban[4:] + iban[:4]) if _IBAN.fullmatch(iban) else "0"
    finding = _CHECK_PAYEE if int(digits) % 97 == 1 else _ALTERED
    return _payment(means, name, iban, amount, note, finding)


def _lines(payload: str, count: int) -> list[str]:
    return [line.strip() for line in payload.split("\n")] + [""] * count


def epc(payload: str) -> Meaning:
    """The European Payments Council's credit transfer, also called GiroCode."""
    lines = _lines(payload, 11)
    name, iban, amount = lines[5:8]
    note = " ".join(lines[9:]).strip()
    return _transfer("SEPA transfer", name, iban, (amount[3:], amount[:3]), note)


def swiss_bill(payload: str) -> Meaning:
    """The Swiss QR-bill."""
    lines = _lines(payload, 30)
    return _transfer("Swiss QR-bill", lines[5], lines[3], (lines[18], lines[19]), lines[29])


def upi(payload: str) -> Meaning:
    """India's Unified Payments Interface."""
    action, fields = uri_fields(payload)
    finding = _CHECK_PAYEE
    if action.lower().startswith("mandate"):
        advice = "This lets the payee take money again and again, not just once."
        finding = Finding(Weight.WARNING, "qr.recurring_payment", advice)
    amount = (fields.get("am", ""), fields.get("cu", "INR"))
    name, account, note = (fields.get(key, "") for key in ("pn", "pa", "tn"))
    meaning = _payment("UPI", name, account, amount, note, finding)
    return replace(meaning, text=f"{note} {fields.get('url', '')}")


def _tagged_values(text: str) -> dict[str, str]:
    """Two digits of tag, two of length, then the value; as far as `text` keeps to that."""
    values, start = {}, 0
    while (head := text[start : start + 4]).isdecimal() and len(head) == 4:
        end = start + 4 + int(head[2:])
        values[head[:2]] = text[start + 4 : end]
        start = end
    return values


def emvco(payload: str) -> Meaning | None:
    """A merchant-presented EMVCo code: PIX, PayNow, PromptPay, QRIS, DuitNow and others."""
    values = _tagged_values(payload)
    if "53" not in values and "59" not in values:
        return None
    accounts = [_tagged_values(values[tag]) for tag in sorted(values) if "26" <= tag <= "51"]
    account = accounts[0] if accounts else {}
    pix = account.get("00", "").lower() == "br.gov.bcb.pix"
    # Some schemes put a one-digit kind of account before the account itself.
    key = next((value for tag, value in account.items() if tag != "00" and len(value) > 1), "")
    checksum = binascii.crc_hqx(payload[:-4].encode(errors="replace"), 0xFFFF)
    intact = payload[-8:].upper() == f"6304{checksum:04X}"
    currency = values.get("53", "")
    return _payment(
        "PIX" if pix else "merchant QR payment",
        values.get("59", ""),
        key,
        (values.get("54", ""), _CURRENCIES.get(currency, f"in currency {currency}")),
        account.get("02", "") if pix else "",
        _CHECK_PAYEE if intact else _ALTERED,
    )


def coin(payload: str) -> Meaning:
    """A wallet's payment link, such as BIP 21 or EIP 681."""
    scheme = payload.partition(":")[0].lower()
    target, fields = uri_fields(payload)
    account, _, function = unquote(target).partition("/")
    number, unit = fields.get("amount") or fields.get("tx_amount", ""), COINS[scheme]
    if scheme == "ethereum":
        account = account.removeprefix("pay-").partition("@")[0]
        if function == "transfer":
            number, unit = fields.get("uint256", ""), f"smallest units of the token {account}"
            account = fields.get("address", "")
        elif function:
            advice = "A contract call can hand over everything in your wallet."
            summary = f"Calls {quoted(function)} on the Ethereum contract {quoted(account)}."
            return Meaning("payment", summary, Finding(Weight.WARNING, "qr.contract_call", advice))
        elif _WEI.fullmatch(wei := fields.get("value", "")):
            number = _shifted(wei, -18)
    elif invoice := _INVOICE_AMOUNT.match(account):
        number = _shifted(invoice[1], _INVOICE_EXPONENTS[invoice[2].lower()])
    elif token := fields.get("spl-token"):
        unit = f"of the token {token}"
    name, note = fields.get("label", ""), fields.get("message", "")
    return _payment(scheme.capitalize(), name, account, (number, unit), note, _IRREVERSIBLE)


def wallet_address(payload: str) -> Meaning:
    """A Bitcoin or Ethereum address, or a Lightning invoice, with no scheme."""
    scheme = {"0x": "ethereum", "ln": "lightning"}.get(payload[:2].lower(), "bitcoin")
    return coin(f"{scheme}:{payload}")


def _shifted(number: str, exponent: int) -> str:
    return f"{Decimal(number).scaleb(exponent).normalize():f}"
