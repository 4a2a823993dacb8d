"""Pieces of regular expression that several rules share."""

QUOTE = r"""\\{0,7}["'`]"""  # also inside JSON, where it is escaped

# A value is a bounded number of pieces, and no long piece can hold the start of another value.
_QUOTED = r"""(?:[^\n\\"'`]++|(?!(?P=quote))\\?.){1,64}+(?=(?P=quote)|\n|\Z)"""
# A bare value ends at the next parameter, and leaves closing punctuation to the text around it.
_BARE_END = r"""[&;,]\w[\w ]{0,30}=|[,;.:)\]}]{1,4}(?:[\s"'`\\]|\Z)"""
_BARE = rf"""(?![=>])(?:[\w+/-]++|(?!{_BARE_END})[^\s"'`\\]){{1,64}}+"""
VALUE = rf"(?:[bruNL@]?(?P<quote>{QUOTE}))?+(?P<secret>(?(quote){_QUOTED}|{_BARE}))"

_STRING_TYPE = (
    r"(?:&(?:'static )?|Optional\[|Final\[|Secret)?(?i:str(?:ing)?)[\]?]?"
    r"(?: \| (?:None|null|undefined))?"
)
_TYPE = rf"(?:\??: ?{_STRING_TYPE}| string|\[\d{{0,3}}\])"
_OPERATOR = r"(?:=>|:=|\?=|\|\|=|\?\?=|<-(?= )|(?<=\w)::(?= )|=|:(?![:?+-])(?:\*\*(?= ))?)"
ASSIGN = rf"(?:{QUOTE}\]?|\*\*)?{_TYPE}?[ \t]{{0,40}}+{_OPERATOR}[ \t]{{0,40}}+"

SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?"
CURL = r"curl(?:[^\s|c]++|c(?!url)|[ \t]|(?<=\\)\n){0,400}?\s"  # up to any of its arguments
