#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

// Compiling a query makes and drops hundreds of small nodes, and malloc would take a quarter of its
// time. So each thread keeps the blocks that it frees, and the next query is built in them. Unlike
// in an arena that ends with its query, a node may outlive that query, as in a cached plan, and any
// thread may free it.

namespace adql::pool {

constexpr std::size_t size_step = 16;
constexpr std::size_t largest_block = 4096;

struct FreeBlock {
  FreeBlock* next;
};

struct FreeLists {
  std::array<FreeBlock*, largest_block / size_step + 1> by_steps{};
  std::size_t room = 0;  ///< How many more steps of memory the thread may keep.
};

inline constinit thread_local FreeLists free_lists;

/// Takes a block from the heap, and lets this thread keep blocks from now until it ends.
void* new_block(std::size_t steps);

inline void* allocate(std::size_t bytes) {
  if (bytes > largest_block) return ::operator new(bytes);
  const std::size_t steps = (bytes + size_step - 1) / size_step;
  FreeLists& lists = free_lists;
  FreeBlock* block = lists.by_steps[steps];
  if (block == nullptr) return new_block(steps);
  lists.by_steps[steps] = block->next;
  lists.room += steps;
  return block;
}

inline void deallocate(void* block, std::size_t bytes) {
  const std::size_t steps = (bytes + size_step - 1) / size_step;
  FreeLists& lists = free_lists;
  if (bytes == 0 || bytes > largest_block || steps > lists.room) return ::operator delete(block);
  lists.by_steps[steps] = new (block) FreeBlock{lists.by_steps[steps]};
  lists.room -= steps;
}

template <typename T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <typename Other>
  Allocator(const Allocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may well be a pointer.
  T* allocate(std::size_t count) { return static_cast<T*>(pool::allocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { pool::deallocate(block, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  friend bool operator==(Allocator, Allocator) { return true; }
};

template <typename T>
std::shared_ptr<T> make_shared(T&& value) {
  return std::allocate_shared<T>(Allocator<T>(), std::forward<T>(value));
}

template <typename T>
using vector = std::vector<T, Allocator<T>>;
template <typename T>
using deque = std::deque<T, Allocator<T>>;
template <typename T>
using set = std::set<T, std::less<T>, Allocator<T>>;
template <typename Key, typename T>
using map = std::map<Key, T, std::less<Key>, Allocator<std::pair<const Key, T>>>;
template <typename T>
using unordered_set = std::unordered_set<T, std::hash<T>, std::equal_to<T>, Allocator<T>>;
template <typename Key, typename T>
using unordered_multimap = std::unordered_multimap<Key, T, std::hash<Key>, std::equal_to<Key>,
                                                   Allocator<std::pair<const Key, T>>>;
template <typename Key, typename T>
using unordered_map = std::unordered_map<Key, T, std::hash<Key>, std::equal_to<Key>,
                                         Allocator<std::pair<const Key, T>>>;

}  // namespace adql::pool
