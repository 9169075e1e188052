/* Stands for a plugin that was built against a libpmix with more functions than this one. */
void pmix_function_of_another_release(void);

__attribute__((visibility("default"))) void pmix_mca_gds_shmstore_component(void)
{
    pmix_function_of_another_release();
}
