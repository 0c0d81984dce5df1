"""The certificates that downloads trust, and why a server's was refused."""

import os
import ssl
import sys
from pathlib import Path

_LENIENT = "TOY_LENIENT_CERTIFICATES"
# The X509_V_ERR_* codes of OpenSSL's strict checks.
_STRICT_FAULTS = {78, *range(80, 95)}


def trust(lenient: bool = False) -> ssl.SSLContext:
    """Return a context that verifies servers. A lenient one leaves out the checks that Python 3.13 added."""
    context = ssl.create_default_context()
    # A bundle may hold a company's intermediate CA without its root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if lenient or os.environ.get(_LENIENT) == "1":
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def explain(error: ssl.SSLCertVerificationError) -> str:
    """Return the reason for a refused certificate, and a way on."""
    if error.verify_code in _STRICT_FAULTS:
        return (
            f"A certificate in the server's chain breaks a rule of RFC 5280 ({error.verify_message}), which Python "
            f"enforces from 3.13 on (VERIFY_X509_STRICT); this is {sys.version_info.major}.{sys.version_info.minor}. "
            f"Ask its owner for a new one, or set {_LENIENT}=1 to verify it as Python 3.12 does."
        )
    if bundle := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=bundle)
        except OSError as fault:
            reason = "it holds no valid PEM certificates" if isinstance(fault, ssl.SSLError) else fault.strerror
            return f"SSL_CERT_FILE names {bundle}, which cannot be used: {reason}. Correct it or unset it."
    if not (bundle or _has_system_certificates()):
        return "This machine has no CA certificates. Install ca-certificates, or name a PEM bundle in SSL_CERT_FILE."
    return "If a company's own CA signs for this server or proxy, name a PEM bundle that has it in SSL_CERT_FILE."


def _has_system_certificates() -> bool:
    paths = ssl.get_default_verify_paths()
    return bool(paths.cafile and Path(paths.cafile).stat().st_size) or bool(
        paths.capath and any(Path(paths.capath).glob("*"))
    )
