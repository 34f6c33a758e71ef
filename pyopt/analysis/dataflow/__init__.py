"""Dataflow analyses: facts about values or points of a program, joined until none changes.

Every analysis is optimistic. Code is dead, and a value or point has no fact, until shown otherwise.
"""
