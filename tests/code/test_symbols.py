import pytest

from escapes.code.symbols import Symbol, symbol_at, symbols, unqualified

# In each sample, HERE marks a line of the symbol that is named beside it.
SAMPLES = [
    ("a.py", "class Cart:\n    def total(self):\n        return HERE\n", "Cart.total"),
    ("a.py", "class Cart:\n    @HERE\n    async def total(self):\n        pass\n", "Cart.total"),
    ("a.py", "class Cart:\n    def total(self):\n        pass\n    rate = HERE\n", "Cart"),
    ("a.py", "def first():\n    pass\nrate = HERE\n", None),
    ("a.js", "class Cart {\n  total() {\n    items.map(x => {\n HERE })\n  }\n}\n", "Cart.total"),
    ("a.js", "const total = async () => {\n  HERE\n}\n", "total"),
    ("a.js", "Cart.prototype.total = function () {\n  HERE\n}\n", "Cart.prototype.total"),
    ("a.jsx", "export default {\n  'total': function () {\n    return <b>HERE</b>\n  }\n}\n", "total"),
    ("a.ts", "abstract class Cart<T> {\n  total = (x: T) => {\n    <T>HERE\n  }\n}\n", "Cart.total"),
    ("a.tsx", "export function Cart(p: Props) {\n  return <b>HERE</b>\n}\n", "Cart"),
    ("a.go", "package a\nfunc (c *Cart[T]) Total() int {\n\treturn HERE\n}\n", "Cart.Total"),
    ("a.go", "package a\ntype Cart struct {\n\tHERE int\n}\n", "Cart"),
    ("a.rs", "impl<T> Sum for Cart<T> {\n    fn total(&self) {\n        HERE\n    }\n}\n", "Cart.total"),
    ("A.java", "class Cart {\n  class Line {\n    Line() {\n      HERE();\n}}}\n", "Cart.Line.Line"),
    ("a.c", "static char **total(void)\n{\n  struct cart *c = HERE;\n}\n", "total"),
    ("a.c", "typedef struct {\n  int HERE;\n} cart;\n", "cart"),
    ("a.c", "#define TOTAL(x) x\nint HERE;\n", None),
    ("a.cpp", "namespace shop {\nint &Cart<T>::total() const {\n  return HERE;\n}\n}\n", "shop.Cart.total"),
    ("a.h", "class Cart {\n  ~Cart() {\n    HERE();\n  }\n};\n", "Cart.~Cart"),
    ("a.cs", "class Cart {\n  int Total() {\n    return HERE;\n  }\n}\n", "Cart.Total"),
    ("a.rb", "module Shop\n  def self.total\n    HERE\n  end\nend\n", "Shop.total"),
    ("a.php", "<?php\nclass Cart {\n  function total() {\n    HERE();\n  }\n}\n", "Cart.total"),
    ("a.lua", "function total()\n  HERE()\nend\n", None),
]


@pytest.mark.parametrize(("path", "text", "name"), SAMPLES)
def test_a_line_belongs_to_the_innermost_named_definition(path, text, name):
    line = text[: text.index("HERE")].count("\n") + 1
    symbol = symbol_at(symbols(path, text.encode()), line)
    assert (symbol and symbol.name) == name


def test_other_encodings_and_line_endings_keep_their_line_numbers():
    content = b"\xef\xbb\xbf# caf\xe9\r\n\x0c\r\ndef total():\r\n    return 1\r\n"
    assert symbols("a.py", content) == [Symbol("total", 3, 4)]


@pytest.mark.parametrize("name", ["total", "Cart.total", "shop::Cart::total"])
def test_qualifiers_are_dropped(name):
    assert unqualified(name) == "total"
