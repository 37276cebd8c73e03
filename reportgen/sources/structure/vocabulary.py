"""Every name and value by which a column is taken, unasked, as a split, fold, repeat or cluster.

Patterns are regular expressions for a whole name, as `words` writes it. A name alone never decides: the
values must agree with it.
"""

import re
from typing import Literal

Part = Literal["train", "validation", "test"]

DECLINED = "none"  # As the value of `split`, `fold`, `repeat` or `cluster`.

_NUMBER = "(id|no|nr|num|number|idx|index|key|uuid|ref)"

SPLIT = (
    r"((data|dataset|ml|model|eval|train (val |valid |validation )?test) ?)?"
    r"(split|partition|set|subset|dataset|sample|stage|phase|role|fold)( (name|type|label))?"
    r"|train test|data type|mode|usage"
)
PLAINLY_SPLIT = r"(.* )?(split|partition)"  # Beside training rows, other values can't be passed over.
_SET = r"( (set|data|sample)| ?\d+)?"
PARTS: dict[Part, str] = {
    "train": rf"(train|training|trn|in sample){_SET}",
    "validation": rf"(val|valid|validate|validation|dev|eval|evaluation|tune|tuning){_SET}",
    "test": rf"((public |private )?test|testing|tst|hold ?out|held ?out|oot|out of (time|sample)){_SET}",
}
# A yes or no. Not `is_test` or `is_holdout`, which as often mark test accounts or a control group.
IS_TRAINING = r"(is|in) train(ing)?( set)?"

FOLD = rf"((cv|k|outer|test) ?)?fold( ?{_NUMBER})?"
FOLD_VALUES = r"(fold ?)?\d+"
# Taken if each value has the same outcomes, or if an id recurs across them.
REPEAT = rf"(cv )?(repeat|repetition|rep|replicate|seed|random (seed|state))( ?{_NUMBER})?"
# Taken only if an id recurs across them.
RUN = rf"(cv )?(run|iter|iteration|trial|resample|bootstrap)( ?{_NUMBER})?"
# Refused if each value has the same outcomes. A step is as often something else, so ids may clear it.
EPOCH = rf"((train|training|model|n|num) )?(epoch|checkpoint|ckpt)s?( ?({_NUMBER}|name|path))?"
STEP = rf"((global|train|training|boosting|n|num) )?(step|iter|iteration)s?( ?{_NUMBER})?"

_PEOPLE = (
    "customer|cust|user|patient|person|member|employee|household|subscriber|student|participant|borrower"
)
PERSON = rf"({_PEOPLE}) ?{_NUMBER}|id ({_PEOPLE})|mrn"
# With few values these are as likely to be segments, such as an agency's clients.
ACCOUNT = rf"({_PEOPLE})|(account|acct|client|subject)( ?{_NUMBER})?|id (account|client)"
FEWEST_ACCOUNTS = 31

# What may identify a case across repeats, where no id is given.
CASE = rf"(.* )?(id|ids)|(row|case|sample|obs)( ?{_NUMBER})?|index|idx|{PERSON}|{ACCOUNT}"

# caret and tidymodels, by their exact names.
CARET_ROW, CARET_RESAMPLE = "rowIndex", "Resample"
TIDY_ROW, TIDY_RESAMPLES, TIDY_MODELS = ".row", ("id", "id2"), ("wflow_id", ".config")


def words(text: str) -> str:
    """`customer id` for `CustomerID`, `customer_id` or `Customer-Id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).casefold()


def is_named(name: str, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, words(name)) for pattern in patterns)


def is_telling(name: str) -> bool:
    """Whether a column makes a table's values worth looking at."""
    is_tools = name in (CARET_ROW, TIDY_ROW, *TIDY_MODELS)
    return is_tools or is_named(name, SPLIT, IS_TRAINING, FOLD, REPEAT, RUN, EPOCH, STEP, PERSON, ACCOUNT)


def may_be_read(name: str) -> bool:
    return is_telling(name) or name in TIDY_RESAMPLES or is_named(name, CASE)
