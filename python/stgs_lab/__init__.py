"""How compositional is a language, and is its grammar regular or context-free?"""

__version__ = "0.1.0"
