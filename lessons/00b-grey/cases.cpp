#include "course/lesson.hpp"

namespace lab::course::lesson00b {

struct Pixel {
  unsigned char red, green, blue;
};

const Size width{"width", 1, 20'000};
const Size height{"height", 1, 20'000};

const auto to_grey =
    lesson<void(const Pixel*, unsigned char*, std::size_t, std::size_t)>(
        "to_grey", input("image", width* height), output("grey", width* height), width, height)
        .element([](std::size_t i, auto image, auto /*width*/, auto /*height*/) {
          const Pixel pixel = image[i];
          return (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) / 256;
        })
        .work(width * height, "pixels")
        .timed(4096, 4096)
        .titled("a wrong pixel")
        .advice(
            "Add all three products in an int, and divide once, at the end. A pixel's place is its "
            "row times `width`, plus its column.");

LAB_CASES("grey", to_grey)

}  // namespace lab::course::lesson00b
