import html
import re


def hidden(response, form=""):
    """What a form carries unseen: the page's first, or the one with this id."""
    text = response.text.partition(f'<form id="{form}"')[2] if form else response.text
    found = re.findall(r'type="hidden" name="(token|seen|carried)" value="([^"]*)"', text)
    return {name: html.unescape(value) for name, value in reversed(found)}
