"""Whether words ask for credentials or money, and whether they press."""

import re
from typing import NamedTuple


def _any_of(stems: str, *, unspaced: str) -> str:
    """Stems at the start of a word, where `_` is a space that OCR may have lost."""
    spaced = "|".join(stems.split()).replace("_", " ?")
    return rf"(?<![^ ])(?:{spaced})|{'|'.join(unspaced.split())}"


_CREDENTIALS = _any_of(
    r"""
    passw passcode credentials? log_in\b log_on\b sign_in\b verif re_?authenticat authenticat mfa
    0fa two_factor multi_factor (?:recovery|seed|secret)_phrase pin\b (?:re_?)?activate
    unlock_(?:your|my|the)_(?:\w+_)?(?:account|card|mailbox|wallet)
    (?:confirm|update|validate|restore)_your_(?:\w+_)?(?:account|identity|details|information)
    anmeld kennwort zugangsdaten bestatig legitim identifi mot_de_passe connectez contrasena
    inici[ae]r?_sesion senha acced wachtwoord inlog bevestig kata_sandi haslo zaloguj zweryfik sifre
    dogrula losenord logga_in heslo prihlas mat_khau dang_nhap xac_minh парол войд подтверд
    """,
    unspaced="パスワード ログイン 認証 本人確認 密码 密碼 登录 登入 验证 驗證 비밀번호 로그인 인증",
)
_PAYMENT = _any_of(
    r"""
    pay(?:ment|ing)?s?\b unpaid invoice (?<!no\s)fees?\b (?:card|bank|billing)_details credit_card
    (?:be)?zahl(?:en|ung) rechnung gebuhr paie payez regle[rz] facture frais pag[aou] fatura factura
    fattura boleto betaal betal factuur bayar pembayaran tagihan zaplac oplat platn ode(?:me|yin)
    zaplat thanh_toan оплат
    """,
    unspaced="支払 決済 料金 支付 付款 缴 繳 결제 납부",
)
_URGENCY = _any_of(
    r"""
    urgent immediate within_0 in_0_hours 0_hours expir suspend locked blocked restricted disabled
    deactivat terminat (?:be|been|was)_(?:closed|deleted) (?:final|last)_(?:notice|warning|reminder)
    overdue penalt legal_action lose_access action_required unusual unauthori to_avoid right_away
    sofort umgehend dringend innerhalb_von gesperrt deaktiv eingeschrankt letzte_mahnung 0_stunden
    immedia sous_0 0_heures bloque inmediat imediat 0_horas suspens cancelad entro_0 0_ore bloccat
    sospes scad onmiddellijk binnen_0 geblokkeerd verloopt segera 0_jam diblokir natychmiast
    zablokow hemen askiya omedelbart sparra ihned ngay_lap срочн немедленн заблокир
    """,
    unspaced="至急 緊急 時間以内 停止 制限 立即 尽快 小时内 冻结 逾期 暂停 즉시 정지",
)


class Demands(NamedTuple):
    """What a text asks for."""

    credentials: bool
    payment: bool
    urgent: bool

    @property
    def wanted(self) -> str:
        """What it asks the reader to do, in words; empty if it asks for neither."""
        asks = ["sign in or confirm an account"] * self.credentials + ["pay"] * self.payment
        return " and to ".join(asks)


def demands_of(words: str) -> Demands:
    """Read `plain_words`."""
    # `re` compiles each on first use, so a link without words never pays for that.
    return Demands(*(bool(re.search(stems, words)) for stems in (_CREDENTIALS, _PAYMENT, _URGENCY)))
