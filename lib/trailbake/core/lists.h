#pragma once

#include <algorithm>
#include <functional>
#include <vector>

// Operations on whole lists, for which C++20 has only loops. A function may also be a member's
// pointer. One that gives an Eigen expression must name its type.

namespace trailbake {

/// `function(item)` of each item, in order.
template <class Items, class Function>
auto mapped(const Items& items, Function&& function) {
    std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
    results.reserve(std::size(items));
    for (const auto& item : items) {
        results.push_back(std::invoke(function, item));
    }
    return results;
}

/// `function(index)` of each index below `count`, in order.
template <class Index, class Function>
auto tabulate(Index count, Function&& function) {
    std::vector<std::decay_t<decltype(function(count))>> results;
    results.reserve(static_cast<std::size_t>(count));
    for (Index index = 0; index < count; ++index) {
        results.push_back(function(index));
    }
    return results;
}

template <class Item, class Keeps>
std::vector<Item> filtered(std::vector<Item> items, const Keeps& keeps) {
    std::erase_if(items, std::not_fn(keeps));
    return items;
}

template <class Item, class More = std::initializer_list<Item>>
void append(std::vector<Item>& items, const More& more) {
    items.insert(items.end(), std::begin(more), std::end(more));
}

template <class Items, class Value, class Key = std::identity>
bool contains(const Items& items, const Value& value, Key key = {}) {
    return std::ranges::find(items, value, key) != std::end(items);
}

template <class Items, class Function = std::identity>
double sum_of(const Items& items, Function function = {}) {
    double sum = 0;
    for (const auto& item : items) {
        sum += static_cast<double>(std::invoke(function, item));
    }
    return sum;
}

/// Of numbers that are not negative. With no items it is 0.
template <class Items, class Function>
double largest_of(const Items& items, Function function) {
    double largest = 0;
    for (const auto& item : items) {
        largest = std::max<double>(largest, std::invoke(function, item));
    }
    return largest;
}

/// The upper one, of an even count. There must be an item.
template <class Items, class Function = std::identity>
double median_of(const Items& items, Function function = {}) {
    std::vector<double> numbers = mapped(items, function);
    std::ranges::sort(numbers);
    return numbers[numbers.size() / 2];
}

} // namespace trailbake
