#include <csignal>
#include <map>

#include <sys/resource.h>

#include "tests/io/fixture.h"

namespace
{

namespace fs = std::filesystem;
using support::read_file;
using testing::ElementsAre;
using testing::IsEmpty;

const char manifest[] = ".tileproc-outputs";

class Folder : public FileTest
{
protected:
    tp_status add(tp_folder *folder, const std::string &name, const std::string &text)
    {
        return tp_write_bytes(folder, name.c_str(), text.data(), text.size(), &error);
    }

    tp_status write_files(const std::map<std::string, std::string> &files)
    {
        return write([&](tp_folder *folder) {
            tp_status status = TP_OK;
            for (const auto &file : files) {
                status = status == TP_OK ? add(folder, file.first, file.second) : status;
            }
            return status;
        });
    }

    tp_status claim(const std::string &name)
    {
        return write(
            [&](tp_folder *folder) { return tp_folder_claim(folder, name.c_str(), &error); });
    }
};

// Makes writes fail as they do on a full disk.
class FileSizeLimit
{
public:
    explicit FileSizeLimit(rlim_t bytes) : handler_(signal(SIGXFSZ, SIG_IGN))
    {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FileSizeLimit()
    {
        setrlimit(RLIMIT_FSIZE, &before_);
        signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

TEST_F(Folder, ShowsFilesOnlyAfterTheCommit)
{
    tp_folder *folder = nullptr;
    ASSERT_OK(tp_folder_open(path("new/größe/").c_str(), &folder, &error));
    ASSERT_OK(add(folder, "a b", "text"));
    EXPECT_FALSE(fs::exists(path("new/größe/a b")));
    ASSERT_OK(tp_folder_commit(folder, &error));
    tp_folder_close(folder);
    EXPECT_THAT(listing(),
                ElementsAre("new", "new/größe", "new/größe/.tileproc-outputs", "new/größe/a b"));
    EXPECT_EQ(read_file(path("new/größe/a b")), "text");
    EXPECT_EQ(fs::status(path("new/größe/a b")).permissions(),
              fs::status(put("plain", "")).permissions());
}

TEST_F(Folder, LeavesNothingWithoutACommit)
{
    fs::create_directory(path("old"));
    for (const char *name : {"old/new/newer", "old", "new/../old"}) {
        tp_folder *folder = nullptr;
        ASSERT_OK(tp_folder_open(path(name).c_str(), &folder, &error));
        ASSERT_OK(add(folder, "a", "text"));
        tp_folder_close(folder);
        EXPECT_THAT(listing(), ElementsAre("old")) << name;
    }
}

TEST_F(Folder, ReplacesItsOwnOutputsOfAnyEarlierRun)
{
    ASSERT_OK(write_files({{"b c", "1"}, {"a", ""}}));
    ASSERT_OK(write_files({{"a", "123456789"}}));
    EXPECT_EQ(read_file(path("b c")), "1");
    ASSERT_OK(write_files({{"b c", ""}}));
    EXPECT_EQ(read_file(path("a")), "123456789");
    EXPECT_THAT(read_file(path(manifest)), testing::EndsWith("\ncbf43926 9 a\n00000000 0 b c\n"));
    EXPECT_THAT(listing(), ElementsAre(manifest, "a", "b c"));
}

TEST_F(Folder, KeepsWhatIsNotItsOwn)
{
    ASSERT_OK(write_files({{"edited", "ours"}, {"linked", "ours"}}));
    support::write_file(path("edited"), "mine");
    fs::rename(path("linked"), path("target"));
    fs::create_symlink("target", path("linked"));
    fs::create_symlink("nowhere", path("dangling"));
    fs::create_directory(path("folder"));
    const auto before = listing();
    EXPECT_TRUE(refused(claim("edited"), path("edited"), "has changed"));
    for (const char *name : {"target", "linked", "dangling", "folder"}) {
        EXPECT_TRUE(refused(write_files({{"a", "new"}, {name, "new"}}), path(name),
                            "not an earlier output"));
    }
    EXPECT_EQ(listing(), before);
    EXPECT_EQ(read_file(path("target")), "ours");
}

TEST_F(Folder, KeepsAnInputUnderAnyName)
{
    ASSERT_OK(write_files({{"a", "ours"}}));
    fs::create_symlink("a", path("soft"));
    fs::create_hard_link(path("a"), path("hard"));
    for (const char *input : {"./a", "soft", "hard"}) {
        EXPECT_TRUE(refused(write([&](tp_folder *folder) {
                                EXPECT_EQ(tp_folder_protect(folder, path(input).c_str(), &error),
                                          TP_OK);
                                return add(folder, "a", "new");
                            }),
                            path("a"), "an input"));
        EXPECT_TRUE(refused(write([&](tp_folder *folder) {
                                EXPECT_EQ(add(folder, "a", "new"), TP_OK);
                                return tp_folder_protect(folder, path(input).c_str(), &error);
                            }),
                            path("a"), "an input"));
    }
    EXPECT_EQ(read_file(path("a")), "ours");
}

TEST_F(Folder, KeepsAFileThatAppearsDuringTheWork)
{
    EXPECT_TRUE(refused(write([&](tp_folder *folder) {
                            const tp_status status = add(folder, "a", "ours");
                            put("a", "mine");
                            return status;
                        }),
                        path("a"), "not an earlier output"));
    EXPECT_EQ(read_file(path("a")), "mine");
}

TEST_F(Folder, StaysAsItWasWhenTheDiskFills)
{
    const std::string noise = Pixels::random(64, 64, 1, TP_PIXEL_U16, 65535).bytes();
    const tp_image image{noise.data(), 64, 64, 1, TP_PIXEL_U16, 0};
    const tp_tiff_page page{image, false, "page"};
    const std::vector<float> values(2048);
    const size_t count = values.size();
    const std::function<tp_status(tp_folder *)> writers[] = {
        [&](tp_folder *folder) { return add(folder, "big", noise); },
        [&](tp_folder *folder) {
            return tp_write_json(folder, "big", std::string(9000, ' ').c_str(), &error);
        },
        [&](tp_folder *folder) { return tp_write_png(folder, "big", &image, &error); },
        [&](tp_folder *folder) { return tp_write_tiff(folder, "big", &page, 1, &error); },
        [&](tp_folder *folder) {
            return tp_write_npy(folder, "big", values.data(), &count, 1, &error);
        },
    };
    ASSERT_OK(write_files({{"small", "old"}}));
    for (const auto &writer : writers) {
        ASSERT_OK(write(writer));
        const std::string before = read_file(path("big"));
        for (const size_t room : {size_t(4), before.size() / 2, before.size() - 1}) {
            const tp_status status = write([&](tp_folder *folder) {
                const FileSizeLimit limit(room);
                EXPECT_EQ(add(folder, "small", "new"), TP_OK);
                const tp_status written = writer(folder);
                EXPECT_NE(tp_folder_commit(folder, nullptr), TP_OK);
                return written;
            });
            EXPECT_TRUE(refused(status, path("big"), "cannot write: File too large")) << room;
            EXPECT_EQ(read_file(path("big")) + read_file(path("small")), before + "old");
            EXPECT_THAT(listing(), ElementsAre(manifest, "big", "small"));
        }
    }
}

TEST_F(Folder, PutsTheOldFilesBackIfARenameFails)
{
    ASSERT_OK(write_files({{"a", "old a"}, {"b", "old b"}}));
    const std::string old_manifest = read_file(path(manifest));
    EXPECT_TRUE(refused(write([&](tp_folder *folder) {
                            for (const char *name : {"a", "b", "c"}) {
                                EXPECT_EQ(add(folder, name, "new"), TP_OK);
                            }
                            EXPECT_TRUE(fs::remove(path(".tileproc-staging/a")));
                            return TP_OK;
                        }),
                        path("a"), "cannot write"));
    EXPECT_THAT(listing(), ElementsAre(manifest, "a", "b"));
    EXPECT_EQ(read_file(path("a")) + read_file(path("b")), "old aold b");
    EXPECT_EQ(read_file(path(manifest)), old_manifest);
}

TEST_F(Folder, ClearsWhatAKilledRunLeft)
{
    fs::create_directory(path(".tileproc-staging"));
    put(".tileproc-staging/half", "ha");
    ASSERT_OK(write_files({{"a", "text"}}));
    EXPECT_THAT(listing(), ElementsAre(manifest, "a"));
}

TEST_F(Folder, AdmitsOneRunAtATime)
{
    ASSERT_OK(write([&](tp_folder *folder) {
        const tp_status status = add(folder, "a", "first");
        EXPECT_TRUE(refused(write_files({{"b", "second"}}), temp.path(), "another run"));
        return status;
    }));
    EXPECT_THAT(listing(), ElementsAre(manifest, "a"));
}

TEST_F(Folder, RefusesBadNames)
{
    for (const char *name : {"", "../a", "a/b", manifest, "a\rb"}) {
        EXPECT_TRUE(refused(claim(name), temp.path(), "not a plain file name")) << name;
    }
    EXPECT_THAT(listing(), IsEmpty());
    tp_folder *folder = nullptr;
    for (const std::string &name : {put("file", "mine"), path("file/out")}) {
        EXPECT_TRUE(
            refused(tp_folder_open(name.c_str(), &folder, &error), name, "Not a directory"));
    }
    put(manifest, "mine");
    EXPECT_TRUE(refused(claim("a"), path(manifest), "not tileproc's"));
}

TEST_F(Folder, RefusesAnEndlessListOfOutputs)
{
    ASSERT_OK(write([&](tp_folder *folder) { return tp_write_bytes(folder, "a", "", 0, &error); }));
    put(manifest, read_file(path(manifest)) + std::string(10000, '\n'));
    EXPECT_TRUE(refused(claim("b"), path(manifest), "it lists over 10000 outputs"));
}

TEST_F(Folder, WritesJsonAsUtf8)
{
    ASSERT_OK(write([&](tp_folder *folder) {
        return tp_write_json(folder, "a.json", "\"é€😀 caf\xe9 \xed\xa0\x80\"", &error);
    }));
    EXPECT_EQ(read_file(path("a.json")), "\"é€😀 caf\uFFFD \uFFFD\uFFFD\uFFFD\"\n");
}

} // namespace
