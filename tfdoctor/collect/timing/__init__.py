"""Decides what to time, drives the worker, and turns timings into figures."""
