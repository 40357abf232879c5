#include "trailbake/import/import.h"

#include <fmt/core.h>

int main(int count, char** arguments) {
    if (count != 2) {
        return 2;
    }
    for (const trailbake::Clip& clip : trailbake::load_scene({arguments[1]}).clips) {
        fmt::print("{}\n", clip.name);
    }
}
