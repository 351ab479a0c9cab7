// Programs that the simulator cannot load.

LAB_DIAGNOSTIC(static_runtime, finding, "unsupported", "a program that cannot be simulated",
               "{file} has the CUDA runtime linked into it (the static runtime, which is nvcc's "
               "default), so the simulator cannot take the runtime's place.",
               "Build it anew under the lab, which links the shared runtime: ./lab exec -- make -B, "
               "or ./lab exec -- cmake --build FOLDER --clean-first. By hand, give nvcc "
               "-cudart=shared -lineinfo.")
LAB_DIAGNOSTIC(other_cuda_version, finding, "unsupported", "a program that cannot be simulated",
               "{file} needs {library}, and this lab is built for CUDA {version}.",
               "Build it anew with this lab's nvcc: ./lab exec -- make -B. Or give the lab the "
               "project's toolkit: put its nvcc first on the PATH, and run ./lab setup.")
LAB_DIAGNOSTIC(machine_code_only, finding, "unsupported", "a program that cannot be simulated",
               "{file} holds only machine code for its kernels, and the simulator runs PTX.",
               "Build it anew under the lab, which adds PTX: ./lab exec -- make -B, or ./lab exec "
               "-- cmake --build FOLDER --clean-first. By hand, give nvcc -arch=sm_90 -lineinfo.")
LAB_DIAGNOSTIC(other_architecture, finding, "unsupported", "a program that cannot be simulated",
               "{file} has code that was compiled for compute capability {compiled}, and the "
               "simulated card's is {card}. The two must agree, or code under `#if __CUDA_ARCH__` "
               "might silently be left out.",
               "Build all of it anew under the lab, with the same --arch as you run it with, if "
               "any: ./lab exec -- make -B, or ./lab exec -- cmake --build FOLDER --clean-first.")
