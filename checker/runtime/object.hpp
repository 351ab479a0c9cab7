#pragma once

#include <cstdint>
#include <map>
#include <memory>

namespace lab::runtime {

inline std::uintptr_t next_handle() {
  static std::uintptr_t last = std::uintptr_t{0x7ab} << 32;  // Unlike a pointer that was never set.
  return last += 16;
}

// Something that the program knows by a handle. None is used twice, so a stale one finds nothing.
template <class T, class Handle>
class Object : public std::enable_shared_from_this<T> {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  static T* find(Handle wanted) {
    const auto found = all().find(wanted);
    return found == all().end() ? nullptr : static_cast<T*>(found->second);
  }

  // Those that live until the program destroys them.
  static std::map<Handle, std::shared_ptr<T>>& held() {
    static std::map<Handle, std::shared_ptr<T>> objects;
    return objects;
  }
  static T& hold(std::shared_ptr<T> object = std::make_shared<T>()) {
    const Handle key = object->handle;
    return *(held()[key] = std::move(object));
  }
  void destroy() {
    all().erase(handle);
    held().extract(handle);
  }

  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const Handle handle = reinterpret_cast<Handle>(next_handle());

 private:
  friend T;
  Object() { all()[handle] = this; }
  ~Object() { all().erase(handle); }

  static std::map<Handle, Object*>& all() {
    static std::map<Handle, Object*> objects;
    return objects;
  }
};

}  // namespace lab::runtime
