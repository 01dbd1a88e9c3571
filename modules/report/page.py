def render(summary, details):
    return ""
