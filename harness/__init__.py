"""The real service, wiki and browser, and a stand-in forum, for the tests and the benchmarks."""
