"""Formulas, intervals and the catalogue of measures. They work on arrays: no files, frames or figures."""
