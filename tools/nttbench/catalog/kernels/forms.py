"""The forms in which libraries offer the functions of a KEM or a signature: their names and their arguments."""

from dataclasses import dataclass

from nttbench.errors import UsageError

FormArgument = str | int  # A name in the calling function of firmware/whole/calls, or an integer.


@dataclass(frozen=True)
class CallForm:
    """A function that gets these `args`, and whose name usually has one of these `endings`.

    One that `needs_its_name` has the parameter types of another form, so only the name tells them apart.
    """

    endings: tuple[str, ...]
    args: tuple[FormArgument, ...]
    needs_its_name: bool = False


def _form(endings: str, args: str, needs_its_name: bool = False) -> CallForm:
    return CallForm(
        tuple(endings.split()), tuple(int(arg) if arg.isdigit() else arg for arg in args.split()), needs_its_name
    )


_MESSAGE = "message message_length"
_CONTEXT = "context context_length"
_PREFIX = "prefix prefix_length"
_DERANDOMISED = "keypair_derand keypair_internal"

# By the stem of the caller's file, the preferred one first. A last 0 says that the message is not yet hashed.
FORMS = {
    "kem_keygen": (_form("keypair", "ek dk"), _form(_DERANDOMISED, "ek dk coins")),
    "kem_encaps": (_form("enc", "ct ss ek"), _form("enc_derand enc_internal", "ct ss ek coins")),
    "kem_decaps": (_form("dec", "ss ct dk"),),
    "sign_keygen": (_form("keypair", "pk sk"), _form(_DERANDOMISED, "pk sk coins")),
    "sign_sign": (
        _form("signature_ctx signature", f"signature &length {_MESSAGE} {_CONTEXT} sk"),
        _form("signature", f"signature {_MESSAGE} {_CONTEXT} sk"),
        _form("signature", f"signature &length {_MESSAGE} sk"),
        _form("signature_internal", f"signature &length {_MESSAGE} {_PREFIX} coins sk", True),
        _form("signature_internal", f"signature &length {_MESSAGE} {_PREFIX} coins sk 0", True),
        _form("signature_internal", f"signature {_MESSAGE} {_PREFIX} coins sk 0", True),
        _form("crypto_sign_ctx crypto_sign", f"signed_message &length {_MESSAGE} {_CONTEXT} sk", True),
        _form("crypto_sign", f"signed_message &length {_MESSAGE} sk", True),
    ),
    "sign_verify": (
        _form("verify_ctx verify", f"signature signature_length {_MESSAGE} {_CONTEXT} pk"),
        _form("verify", f"signature {_MESSAGE} {_CONTEXT} pk"),
        _form("verify", f"signature signature_length {_MESSAGE} pk"),
        _form("verify_internal", f"signature signature_length {_MESSAGE} {_PREFIX} pk", True),
        _form("verify_internal", f"signature signature_length {_MESSAGE} {_PREFIX} pk 0", True),
        _form("verify_internal", f"signature {_MESSAGE} {_PREFIX} pk 0", True),
        _form("open_ctx open", f"opened_message &length signed_message signed_length {_CONTEXT} pk", True),
        _form("open", "opened_message &length signed_message signed_length pk", True),
    ),
}


def is_length(arg: FormArgument) -> bool:
    """Whether the argument is a number of bytes, and so neither a pointer nor a constant."""
    return isinstance(arg, str) and arg.endswith("_length")


def check_arguments(args: tuple[FormArgument, ...], forms: tuple[CallForm, ...]) -> None:
    """Refuses `args` unless they are those of some form, in any order and with any integers among them."""
    names = sorted(arg for arg in args if isinstance(arg, str))
    if not any(names == sorted(arg for arg in form.args if isinstance(arg, str)) for form in forms):
        raise UsageError(f"`args` must have the names of one of these lists, in any order:{as_choices(forms)}")


def as_choices(forms: tuple[CallForm, ...]) -> str:
    """A line of a kernel.toml for each form."""
    lists = (", ".join(f'"{arg}"' if isinstance(arg, str) else str(arg) for arg in form.args) for form in forms)
    return "".join(f"\n    args = [{each}]" for each in lists)
