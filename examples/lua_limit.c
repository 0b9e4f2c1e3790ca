/* A Lua state with a hard memory limit. The limit counts fragmentation and bookkeeping too, since
 * the state has nothing but one buffer. A script that exceeds it gets an error that it can catch.
 */
#include <snug/heap.h>

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static const char script[] = "local ok, why = pcall(function()\n"
                             "  local words = {}\n"
                             "  for i = 1, math.maxinteger do words[i] = 'word ' .. i end\n"
                             "end)\n"
                             "collectgarbage()\n"
                             "print(why .. ', but ' .. ('still '):rep(2) .. 'running')";

/* snug_heap_realloc is what Lua asks for: it also allocates and frees, and never fails to shrink.
 */
static void *allocate(void *heap, void *pointer, size_t old_size, size_t size) {
  (void)old_size;
  return pointer || size ? snug_heap_realloc(heap, pointer, size) : NULL;
}

static int run_script(lua_State *lua) {
  luaL_openlibs(lua);
  return luaL_dostring(lua, script) ? lua_error(lua) : 0;
}

int main(void) {
  static char memory[256 * 1024];
  snug_heap *heap = snug_heap_init(memory, sizeof memory, NULL);
  lua_State *lua = lua_newstate(allocate, heap);
  if (!lua)
    return 1;
  lua_pushcfunction(lua, run_script);
  int status = lua_pcall(lua, 0, 0, 0);
  if (status != LUA_OK)
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
  lua_close(lua);

  snug_heap_stats stats = snug_heap_get_stats(heap);
  printf("%zu of %zu bytes at the peak, %zu at the end\n", stats.peak, stats.size, stats.used);
  return status != LUA_OK;
}
