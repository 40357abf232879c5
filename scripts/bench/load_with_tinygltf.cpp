// Loads a GLB with tinygltf, without decoding its images, and does nothing else.

#include <tiny_gltf.h>

#include <cstdio>

int main(int count, char** arguments) {
    tinygltf::TinyGLTF loader;
    loader.SetImageLoader([](auto...) { return true; }, nullptr);
    tinygltf::Model model;
    std::string error;
    std::string warning;
    if (count != 2 || !loader.LoadBinaryFromFile(&model, &error, &warning, arguments[1])) {
        std::fprintf(stderr, "Usage: load_with_tinygltf FILE.glb\n%s\n", error.c_str());
        return 2;
    }
    return 0;
}
