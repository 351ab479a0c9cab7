# As old courses have it: architectures that nvcc no longer knows, and machine code alone.
NVCC = nvcc
FLAGS = -O2 -gencode arch=compute_60,code=sm_60 -gencode=arch=compute_80,code=sm_80

app: main.o count.o scale.o factor.o
	"$(NVCC)" $(FLAGS) $^ -ldl -o $@
main.o: main.cpp
	"$(NVCC)" -O2 -std=c++20 -c $<
%.o: src/%.c
	$(CC) -c $<
%.o: src/%.cu
	"$(NVCC)" $(FLAGS) -dc $<
