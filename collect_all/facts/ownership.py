"""Who owns a field. It is declared on the field, and a model is shown only what it owns."""

from enum import Enum
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, create_model
from pydantic.fields import FieldInfo

T = TypeVar("T")


class Owner(Enum):
    WORDING = "a model's words, which code checks"
    JUDGEMENT = "a model's choice from a closed range or list"
    FACT = "code's alone"


Worded = Annotated[T, Owner.WORDING]
Judged = Annotated[T, Owner.JUDGEMENT]
Fact = Annotated[T, Owner.FACT]


def owner_of(field: FieldInfo) -> Owner:
    """A field that names no owner is a fact, as are all those of items, prices and editions."""
    return next((mark for mark in field.metadata if isinstance(mark, Owner)), Owner.FACT)


@cache
def shown_to_models(shape: type[BaseModel]) -> type[BaseModel]:
    """The type without its facts. Replies are read with it too, so a fact that one supplies is never seen."""
    fields: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in shape.model_fields.items()
        if owner_of(field) is not Owner.FACT
    }
    return create_model(shape.__name__, __doc__=shape.__doc__, **fields)
