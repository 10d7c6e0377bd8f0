# libdeskhand, shared and static. Installing deskhand needs none of this. See docs/c.md.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g -Wall -Wextra -Wpedantic -Wconversion -Wshadow

ifeq ($(shell uname -s),Darwin)
shared := libdeskhand.1.dylib
link := libdeskhand.dylib
shared_flags := -dynamiclib -install_name @rpath/$(shared)
else
shared := libdeskhand.so.1
link := libdeskhand.so
shared_flags := -shared -Wl,-soname,$(shared)
features := -D_POSIX_C_SOURCE=200809L
endif

objects := $(BUILD)/deskhand.o $(BUILD)/helper.o

.PHONY: all install clean

all: $(BUILD)/libdeskhand.a $(BUILD)/$(link)

$(BUILD)/%.o: %.c deskhand.h helper.h Makefile
	@mkdir -p $(BUILD)
	$(CC) -std=c11 -pthread -fPIC -fvisibility=hidden $(features) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/libdeskhand.a: $(objects)
	$(AR) rcs $@ $^

$(BUILD)/$(shared): $(objects)
	$(CC) $(shared_flags) -pthread $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/$(link): $(BUILD)/$(shared)
	ln -sf $(shared) $@

install: all
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib"
	install -m 644 deskhand.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 $(BUILD)/libdeskhand.a $(BUILD)/$(shared) "$(DESTDIR)$(PREFIX)/lib"
	ln -sf $(shared) "$(DESTDIR)$(PREFIX)/lib/$(link)"

clean:
	rm -f $(objects) $(BUILD)/libdeskhand.*
