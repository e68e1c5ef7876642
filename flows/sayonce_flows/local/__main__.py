import sys

from sayonce.cli import as_command
from sayonce_flows.local.launch import launch

if __name__ == "__main__":  # a run's process imports this module too
    with as_command():
        launch(host=sys.argv[1], port=int(sys.argv[2]))
