// Programs that the simulator cannot load.
