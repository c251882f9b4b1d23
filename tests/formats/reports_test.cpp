#include "support/reading.hpp"

namespace setsuna {
namespace {

Texts table(std::string_view text) { return read_all({.name = "table"}, text); }

TEST(Table, NamesColumnsAfterTheHeader) {
  EXPECT_THAT(table("%CPU CPU rkB/s ldavg-1 0/s TIME+ Command\n1.5 0 2 3 4 0:01.2 sleep  8\n"),
              ElementsAre("{'pct_cpu':1.5,'cpu':0,'rkb_s':2,'ldavg_1':3,'_0_s':4,'time':'0:01.2','"
                          "command':'sleep  8'}"));
}

TEST(Table, KeepsTheSpacesOfATextInAnyColumn) {
  EXPECT_THAT(table("PID CMD %CPU\n1 sleep  8 0.5\n"),
              ElementsAre("{'pid':1,'cmd':'sleep  8','cpu':0.5}"));
  EXPECT_THAT(
      table("COMMAND         USER CMD\nWeb Content     ann  a b\nIsolated Web Co bob  c d\n"),
      ElementsAre("{'command':'Web Content','user':'ann','cmd':'a b'}",
                  "{'command':'Isolated Web Co','user':'bob','cmd':'c d'}"));
  EXPECT_THAT(table("USER CMD\nann sleep 8\nbob sh\n"),
              ElementsAre("{'user':'ann','cmd':'sleep 8'}", "{'user':'bob','cmd':'sh'}"));
  EXPECT_THAT(table("STARTED PID\nSat Jan  2 09:38:30 2027 1\nJan 02 2\n09:38:30 3\n"),
              ElementsAre("{'started':'Sat Jan  2 09:38:30 2027','pid':1}",
                          "{'started':'Jan 02','pid':2}", "{'started':'09:38:30','pid':3}"));
  EXPECT_THAT(table("Filesystem Type Size Use% Mounted on\n//h/My Share cifs 1K 9% /a b\n"),
              ElementsAre("{'filesystem':'//h/My Share','type':'cifs','size':1024,'use':9,"
                          "'mounted_on':'/a b'}"));
}

TEST(Table, ReadsTheOtherFormsOfPsDfAndVmstat) {
  EXPECT_THAT(table("TIME PID\n00:00:18 1\n1-02:03:04 2\n- -\n"),
              ElementsAre("{'time':'00:00:18','pid':1}", "{'time':'1-02:03:04','pid':2}",
                          "{'time':'-','pid':'-'}"));
  EXPECT_THAT(
      table("Filesystem 1024-blocks Capacity Mounted on\n/dev/a 8 20% /\n"),
      ElementsAre("{'filesystem':'/dev/a','_1024_blocks':8,'capacity':20,'mounted_on':'/'}"));
  const std::string report =
      "Sat Jan  2 09:13:20 UTC 2027\nMounted on 1G-blocks Use%\n/ 252G 20%\n";
  EXPECT_THAT(
      table(report + report),
      AllOf(testing::SizeIs(2), testing::Each("{'mounted_on':'/','_1g_blocks':252,'use':20}")));
  EXPECT_THAT(
      table("disk- --------reads-------- --------writes-------\n"
            "total merged sectors ms total merged sectors ms\nvda 1 2 3 4 5 6 7 8\n"),
      ElementsAre(AllOf(HasSubstr("{'disk':'vda','read_total':1,"), HasSubstr("'write_ms':8}"))));
}

TEST(Table, EachRunOfVmstatHasItsOwnReportSinceBoot) {
  EXPECT_THAT(table("r b us\n0 0 99\n0 0 1\nr b us\n0 0 99\n0 0 2\n"),
              ElementsAre("{'r':0,'b':0,'us':1}", "{'r':0,'b':0,'us':2}"));
  const std::string page = "r b us\n" + join(Texts(21, "0 0 1"), "\n") + "\n";
  EXPECT_EQ(table(page + page).size(), 41);
}

TEST(Table, ReadsAClockInAnyLocale) {
  for (const char* clock :
       {"13:00:02", "01:00:02 PM", "13時00分02秒", "13.00.02", "13시 00분 02초"}) {
    EXPECT_THAT(table(fmt::format("Linux 6.1 (h) 01/02/27\n\n{0} LINUX RESTART (2 CPU)\n\n{0} CPU "
                                  "%idle\n{0} all 49,50\n\n"
                                  "Moyenne : CPU %idle\nMoyenne : all 49,50\n",
                                  clock)),
                ElementsAre("{'time':'13:00:02','cpu':'all','idle':49.50}"))
        << clock;
  }
  EXPECT_THAT(table("12:00:01 AM a\n12:00:02 AM 1\n"), ElementsAre("{'time':'00:00:02','a':1}"));
}

TEST(Table, TurnsSizesIntoTheColumnsUnit) {
  EXPECT_THAT(
      table("Sys. de fichiers Taille Uti% Monté sur\n/dev/mapper/long\n   1,5G 45% /mnt/my disk\n"),
      ElementsAre("{'sys_de_fichiers':'/dev/mapper/"
                  "long','taille':1610612736,'uti':45,'monté_sur':'/mnt/my disk'}"));
  EXPECT_THAT(
      table("top - 10:00:00 up 1 min\nTasks: 1 total\n\n PID VIRT RES COMMAND\n 1 1.5g 782m 7z\n"),
      ElementsAre("{'pid':1,'virt':1572864,'res':800768,'command':'7z'}"));
}

TEST(Table, TellsRowsWithoutNumbersFromHeaders) {
  EXPECT_THAT(table("USER COMMAND\nroot init\nroot sh -c x\nUSER COMMAND\nwww nginx\n"),
              ElementsAre("{'user':'root','command':'init'}", "{'user':'root','command':'sh -c x'}",
                          "{'user':'www','command':'nginx'}"));
  EXPECT_THAT(table("Disk report\nName Size\na 1\n"), ElementsAre("{'name':'a','size':1}"));
}

TEST(Table, DropsTheReportSinceBootOnlyIfAnotherFollows) {
  const std::string vmstat = "procs ---cpu---\n r b id\n 1 0 11\n";
  const std::string iostat = "avg-cpu: %idle\n 11\n\nDevice tps\nsda 11\nsdb 11\n\n";
  EXPECT_THAT(table(vmstat), ElementsAre("{'r':1,'b':0,'id':11}"));
  EXPECT_THAT(table(vmstat + " 2 0 22\n" + vmstat),
              ElementsAre("{'r':2,'b':0,'id':22}", "{'r':1,'b':0,'id':11}"));
  EXPECT_EQ(table(iostat).size(), 3);
  EXPECT_EQ(table(iostat + iostat + iostat).size(), 6);
  EXPECT_EQ(read_all({.name = "table", .keep_first = true}, iostat + iostat).size(), 6);
  EXPECT_THAT(Reading({.name = "table"}).send(vmstat).wait(1h).records, IsEmpty());
}

TEST(Table, NamesWhatItCannotRead) {
  EXPECT_THAT(table("10:00:01 all 1.0\n"), ElementsAre(HasSubstr("no header came before line 1")));
  EXPECT_THAT(table("a b\n1 2\n3\n"),
              ElementsAre("{'a':1,'b':2}", "line 3: it has fewer fields than the 2 of its header"));
  EXPECT_THAT(table("a b\n1 2 3\n"),
              ElementsAre("line 2: it has more fields than the 2 of its header"));
}

TEST(Top, GivesARecordAsSoonAsItsSummaryIsComplete) {
  const std::string summary =
      "top - 09:25:04 up 12 days,  3:04, 11 users,  load average: 10,23, 0,77, 0,62\n"
      "Tasks: 112 total,   2 running, 109 sleeping,   0 stopped,   1 zombie\n"
      "%Cpu(s):  0,0 us,  0,1 sy,  0,0 ni,100,0 id,  0,2 wa,  0,0 hi,  0,0 si,  0,3 st\n"
      "GiB Mem :      4,0 total,      1,0 free,      2,0 used,      1,0 buff/cache\n"
      "GiB Swap:      2,0 total,      1,5 free,      0,5 used.      1,5 avail Mem\n";
  const auto record = [](std::string_view cpu) {
    return fmt::format(
        "{{'time':'09:25:04','users':11,'load1':10.23,'load5':0.77,'load15':0.62,'tasks':112,'"
        "running':2,'zombie':1,{},"
        "'mem_total':4096,'mem_free':1024,'mem_used':2048,'mem_available':1536,'swap_used':512}}",
        cpu);
  };
  EXPECT_THAT(
      Reading({.name = "top"}).send(summary + "\nPID\n1\n\n" + summary).records,
      ElementsAre(
          record("'cpu_user':null,'cpu_system':null,'cpu_idle':null,'cpu_iowait':null,'cpu_steal':"
                 "null"),
          record("'cpu_user':0,'cpu_system':0.1,'cpu_idle':100,'cpu_iowait':0.2,'cpu_steal':0.3")));
}

TEST(Top, ReadsOldVersionsAndALineForEachProcessor) {
  const std::string summary =
      "top - 09:25:04 up 1 min,  1 user,  load average: 1.00, 1.00, 1.00\nTasks: 1 total, 1 "
      "running, 0 sleeping, 0 stopped, 0 zombie\n"
      "Cpu0  : 10.0%us,  0.0%sy,  0.0%ni, 90.0%id,  0.0%wa,  0.0%hi,  0.0%si,  0.0%st\n"
      "Cpu1  : 30.0%us,  0.0%sy,  0.0%ni, 70.0%id,  0.0%wa,  0.0%hi,  0.0%si,  0.0%st\n"
      "Mem:   4096k total,  3072k used,  1024k free,  0k buffers\nSwap:  2048k total,  512k used,  "
      "1536k free,  9k cached\n";
  EXPECT_THAT(read_all({.name = "top"}, summary + summary).at(1),
              AllOf(HasSubstr("'cpu_user':20,"),
                    HasSubstr("'mem_free':1,'mem_used':3,'mem_available':null,'swap_used':0.5")));
}

}  // namespace
}  // namespace setsuna
