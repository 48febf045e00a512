"""Prints numbers with python-stdnum's verdict on their check digits.

Usage: check_digits.py > crates/checks/tests/check_digits.txt. Needs requirements.txt.
"""

import random
import string
from collections.abc import Callable

from stdnum import iso11649
from stdnum.be import ogm_vcs
from stdnum.ch import esr, uid
from stdnum.eu import vat
from stdnum.gb import vat as gb_vat
from stdnum.iban import validate as iban
from stdnum.in_ import gstin
from stdnum.no import mva

Validator = Callable[[str], object]
# In a shape, `#` is a digit and `@` a capital.
VAT_SHAPES = """ATU######## BE0######### DE1######## DK1####### EE10####### EL######### ES########@
ESB######## ESX#######@ FI######## HR########### HU######## IT#######001# LU########
NL#########B01 PL########## PT5######## SE##########01 SI1####### FR##404833048"""
SHAPES: list[tuple[str, str, Validator]] = [
    *(("valid_tax_id", shape, vat.validate) for shape in VAT_SHAPES.split()),
    ("valid_tax_id", "GB9########", gb_vat.validate),
    ("valid_tax_id", "CHE-###.###.###", uid.validate),
    ("valid_tax_id", "NO#########MVA", mva.validate),
    ("valid_tax_id", "27@@@F@1###@1Z@", gstin.validate),
    ("valid_iban", "DE## #### #### #### #### ##", iban),
    ("valid_iban", "GB##@@@@##############", iban),
    ("valid_reference", "RF## @### ####", iso11649.validate),
    ("valid_reference", "## ##### ##### ##### ##### #####", esr.validate),
    ("valid_reference", "###/####/#####", ogm_vcs.validate),
]
EACH = 4


def is_valid(validate: Validator, number: str) -> bool:
    try:
        validate(number)
    except ValueError:
        return False
    return True


def main() -> None:
    chance = random.Random(1)
    choices = {"#": string.digits, "@": string.ascii_uppercase}
    for function, shape, validate in SHAPES:
        for verdict in (True, False):
            numbers: set[str] = set()
            while len(numbers) < (1 if "404833048" in shape else EACH):
                number = "".join(chance.choice(choices.get(it, it)) for it in shape)
                if is_valid(validate, number) == verdict:
                    numbers.add(number)
            print(function, str(verdict).lower(), ",".join(sorted(numbers)), sep="\t")


if __name__ == "__main__":
    main()
