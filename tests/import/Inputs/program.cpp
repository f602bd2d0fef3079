// Exceptions, virtual calls, statics, atomics, computed gotos and tables, with no headers.
extern "C" int printf(const char*, ...);

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
  Shape* next = nullptr;
};

struct Box final : Shape {
  Box(int width, int height) : width(width), height(height) {}
  int area() const override { return width * height; }
  int width : 12, height : 12;
};

static int counter;
static const struct {
  const char* name;
  double weight;
} table[] = {{"one", 1.5}, {"two", -0.25}};
static Box first(3, 4); // NOLINT(bugprone-throwing-static-initialization): the initialiser is what is tested.

static int checked(const Shape& shape) {
  if (shape.area() > 20) throw shape.area();
  return __atomic_add_fetch(&counter, shape.area(), __ATOMIC_RELAXED);
}

int main(int count, char**) {
  for (int side = count; side < 7; ++side) try {
      Box box(side, side);
      box.next = &first;
      printf("%d %s %g\n", checked(box) + box.next->area(), table[side % 2].name, table[side % 2].weight * side);
    } catch (int area) {
      printf("too large: %d\n", __builtin_popcount(area));
    }
  void* ways[] = {&&odd, &&even};
  goto* ways[counter % 2];
odd:
  return printf("odd\n") - 4;
even:
  return printf("even\n") - 5;
}
