// Checks the copies and fills that calls and graphs' nodes ask for.
#pragma once

#include "runtime/api.hpp"

namespace lab::runtime {

// Every copy is described as one in three dimensions.
cudaMemcpy3DParms rows_copy(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, Shape shape, cudaMemcpyKind kind);
inline cudaMemcpy3DParms flat_copy(void* to, const void* from, std::size_t bytes,
                                   cudaMemcpyKind kind) {
  return rows_copy(to, bytes, from, bytes, {bytes}, kind);
}
cudaMemcpy3DParms copy_to_symbol(Device& device, const void* symbol, const void* from,
                                 std::size_t bytes, std::size_t offset, cudaMemcpyKind kind);
cudaMemcpy3DParms copy_from_symbol(Device& device, void* to, const void* symbol, std::size_t bytes,
                                   std::size_t offset, cudaMemcpyKind kind);
sim::Region& variable_of(Device& device, const void* host_address);
void* slice_at(const cudaPitchedPtr& volume, cudaPos at, std::size_t z);

// A node may name memory that a graph has yet to allocate.
std::vector<Copy> slices_of(Device& device, const cudaMemcpy3DParms& request, bool is_node);
Fill fill_of(Device& device, const cudaMemsetParams& request, bool is_node);

std::vector<Span> host_memory_of(std::initializer_list<End> ends, Shape shape);

}  // namespace lab::runtime
