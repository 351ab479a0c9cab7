// One card's access to another's memory. Every pair is linked, as by an NVSwitch.
#include "runtime/api.hpp"

namespace lab::runtime {
namespace {

Refusal peer_refusal(cudaError_t code, Id why, int device, int peer) {
  return {code, why, {{"device", std::to_string(device)}, {"peer", std::to_string(peer)}}};
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  const auto body = [&](Device&) {
    check_device(device);
    check_device(peer);
    result(can) = device != peer;
  };
  return api(__func__, body, CallKind::query);
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device,
                                      int peer) {
  const auto body = [&](Device&) {
    check_device(device);
    check_device(peer);
    if (device == peer) throw peer_refusal(cudaErrorInvalidDevice, Id::own_peer, device, peer);
    constexpr int last = cudaDevP2PAttrCudaArrayAccessSupported + (CUDART_VERSION >= 13000 ? 1 : 0);
    check_enum(attribute, cudaDevP2PAttrPerformanceRank, last, "cudaDeviceP2PAttr");
    result(value) = attribute == cudaDevP2PAttrAccessSupported ||
                    attribute == cudaDevP2PAttrNativeAtomicSupported;
  };
  return api(__func__, body, CallKind::query);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_device(peer);
    check_flags(flags);
    if (peer == device.ordinal)
      throw peer_refusal(cudaErrorPeerAccessUnsupported, Id::own_peer, peer, peer);
    if (device.settings.peers[peer])
      throw peer_refusal(cudaErrorPeerAccessAlreadyEnabled, Id::peer_access_enabled_twice,
                         device.ordinal, peer);
    device.settings.peers.set(peer);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api(__func__, [&](Device& device) {
    check_device(peer);
    if (!device.settings.peers[peer])
      throw peer_refusal(cudaErrorPeerAccessNotEnabled, Id::peer_access_not_enabled, device.ordinal,
                         peer);
    device.settings.peers.reset(peer);
  });
}
