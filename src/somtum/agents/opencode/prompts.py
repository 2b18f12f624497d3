"""A prompt as the user typed it."""


def as_typed(prompt: str) -> str:
    """`opencode run` puts an argument that has spaces in quotes, and escapes those inside it."""
    prompt = prompt.strip()
    inner = prompt[1:-1]
    if prompt[:1] == prompt[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt
