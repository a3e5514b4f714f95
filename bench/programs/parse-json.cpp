// Parses a file with jsoncpp, and prints how many items it has.
#include <fstream>
#include <iostream>
#include <json/json.h>

int main(int, char **argv)
{
    std::ifstream file(argv[1]);
    Json::Value root;
    file >> root;
    std::cout << root.size() << '\n';
}
