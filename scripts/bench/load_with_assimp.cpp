// Loads a file with Assimp, without post-processing, and does nothing else.

#include <assimp/Importer.hpp>

#include <cstdio>

int main(int count, char** arguments) {
    Assimp::Importer importer;
    if (count != 2 || importer.ReadFile(arguments[1], 0) == nullptr) {
        std::fprintf(stderr, "Usage: load_with_assimp FILE\n%s\n", importer.GetErrorString());
        return 2;
    }
    return 0;
}
