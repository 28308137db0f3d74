"""Who may connect: a private authority, and the identities that it signs. All are PEM text."""

import datetime

import msgspec
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

VALID_FROM = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)  # so that a wrong clock locks nobody out
VALID_UNTIL = datetime.datetime(2120, 1, 1, tzinfo=datetime.UTC)


class Identity(msgspec.Struct, frozen=True):
    """All that one end of a link needs. It holds a private key, so it is as secret as a password."""

    authority: str  # the certificate that the other end's must be signed with
    certificate: str
    key: str

    @property
    def name(self) -> str:
        """What it was issued as. Raises ValueError if any part is damaged."""
        x509.load_pem_x509_certificate(self.authority.encode())
        _load_key(self.key)
        subject = x509.load_pem_x509_certificate(self.certificate.encode()).subject
        return "".join(str(part.value) for part in subject.get_attributes_for_oid(NameOID.COMMON_NAME))


class Authority(msgspec.Struct, frozen=True):
    certificate: str
    key: str

    @classmethod
    def create(cls) -> "Authority":
        key = ec.generate_private_key(ec.SECP256R1())
        draft = _draft("Backwall", key).add_extension(x509.BasicConstraints(True, 0), critical=True)
        return cls(_signed(draft, key), _key_text(key))

    def issue(self, name: str, listens: bool = False) -> Identity:
        """Only an identity that `listens` is accepted as a router, so a client cannot pose as one."""
        key = ec.generate_private_key(ec.SECP256R1())
        uses = [ExtendedKeyUsageOID.CLIENT_AUTH, *([ExtendedKeyUsageOID.SERVER_AUTH] if listens else [])]
        draft = _draft(name, key).add_extension(x509.ExtendedKeyUsage(uses), critical=False)
        return Identity(self.certificate, _signed(draft, _load_key(self.key)), _key_text(key))


def _draft(name: str, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    subject, issuer = (x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, n)]) for n in (name, "Backwall"))
    serial = x509.random_serial_number()
    return x509.CertificateBuilder(issuer, subject, key.public_key(), serial, VALID_FROM, VALID_UNTIL)


def _signed(draft: x509.CertificateBuilder, key: ec.EllipticCurvePrivateKey) -> str:
    return draft.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def _key_text(key: ec.EllipticCurvePrivateKey) -> str:
    pem, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(pem, layout, serialization.NoEncryption()).decode()


def _load_key(text: str) -> ec.EllipticCurvePrivateKey:
    try:
        key = serialization.load_pem_private_key(text.encode(), None)
    except (UnsupportedAlgorithm, TypeError) as error:  # the second for one that wants a password
        raise ValueError(error) from None
    if not isinstance(key, ec.EllipticCurvePrivateKey):
        raise ValueError("not an elliptic-curve key")
    return key
