"""`npy.py make FILE EXPRESSION` saves an array; `npy.py is FILE EXPRESSION` fails unless the file holds that."""

import sys

import numpy as np

action, path, expression = sys.argv[1:]
value = np.asarray(eval(expression, vars(np)))
if action == "make":
    np.save(path, value)
else:
    np.testing.assert_array_equal(np.load(path), value)
