TEST_PROGRAMS += $(BUILD)/tests/api/views $(BUILD)/tests/api/from-cpp
API_TEST_LIBS = -Wl,-rpath,'$$ORIGIN/../../lib' $(PMIX_LIBS)

$(BUILD)/tests/api/views: $(call objects,tests/api/views.c tests/api/heap.c) $(LIBSHMSTORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(API_TEST_LIBS)

$(BUILD)/tests/api/from-cpp: tests/api/from_cpp.cpp include/shmstore.h $(LIBSHMSTORE) | pmix-found
	@mkdir -p $(@D)
	$(CXX) -std=c++11 -pedantic $(WARNINGS) $(PROJECT_CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
	    $(LIBSHMSTORE) $(API_TEST_LIBS)
