"""Prints a module with a function that calls each `__nv_` function of the libdevice whose text is on standard input."""

import re
import sys

for result, name, parameters in re.findall(r"(?m)^define (?:\w+ )*?(\w+) @(__nv_\w+)\((.*?)\) ", sys.stdin.read()):
    types = [parameter.split()[0] for parameter in parameters.split(", ") if parameter]
    arguments = ", ".join(f"{type_} %a{i}" for i, type_ in enumerate(types))
    call = f"call {result} @{name}({arguments})"
    print(f"declare {result} @{name}({', '.join(types)})")
    print(f"define {result} @use{name}({arguments}) {{")
    print(f"{call}\nret void\n}}" if result == "void" else f"%r = {call}\nret {result} %r\n}}")
