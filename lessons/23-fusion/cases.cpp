#include "course/lesson.hpp"

namespace lab::course::lesson23 {

struct Particle {
  float x, y, z;
  float vx, vy, vz;
};

const Size n{"n", 0, 1 << 30};

auto stepped(std::size_t at, Array<Particle> now, std::size_t /*n*/, Real dt, Real gravity,
             Real keep) {
  const Particle p = now[at];
  const Real vx = Real(p.vx) * keep;
  const Real vy = Real(p.vy) * keep;
  const Real vz = Real(p.vz) * keep - gravity * dt;
  const Real z = Real(p.z) + vz * dt;
  return std::tuple(Real(p.x) + vx * dt, Real(p.y) + vy * dt, abs(z), vx, vy,
                    z < Real(0) ? -vz : vz);
}

// The second particle lands at exactly z = 0, where it must not bounce.
float opening(std::size_t i) { return i == 0 ? 1.37F : 2.0F; }

const auto step =
    lesson<void(const Particle*, Particle*, std::size_t, float, float, float)>(
        "step", input("now", n, {.least = -1000, .most = 1000}).opening_with(opening),
        output("next", n), n, value("dt", {0.5F, 0.013F}), value("gravity", {11.0F, 981.3F}),
        value("keep", {0.75F, 0.993F}))
        .element(stepped)
        .first(2)
        .timed(1 << 22)
        .affordable(1 << 18)
        .awkward(1'000'003)
        .work(n, "particles")
        .titled("a wrong particle")
        .advice(
            "The stages go in order, and each works on what the one before it left: drift with the "
            "new velocity, and bounce on the new position. Check too that each of a particle's six "
            "floats is copied to its own place.")
        .yardstick("a copy", "copy")
        .benchmarked({"", {{1 << 16}, {1 << 20}, {1 << 22}, {1 << 24}, {1 << 25}}});

LAB_CASES("step", step)

}  // namespace lab::course::lesson23
