"""Reading JSON, TOML and YAML that others wrote, in which any key may be missing or hold something else."""

from typing import Any


def table(data: object, *keys: str) -> dict[str, Any]:
    """Empty where there is nothing, or something else."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def strings(data: object) -> list[str]:
    return [each for each in data if isinstance(each, str)] if isinstance(data, list) else []


def parse_yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
