"""The offline source: a saved copy of a tracker."""
