"""Turn counts into numbers. Nothing here holds an opinion or writes a sentence."""
