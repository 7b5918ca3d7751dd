#!/bin/bash
set -euo pipefail

# The observer does the work. This says which build it is.
upgrade-monitor version
